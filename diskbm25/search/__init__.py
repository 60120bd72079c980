"""The read path: from a query to its hits."""
