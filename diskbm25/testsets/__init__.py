"""The queries and judgments of a test collection, which evaluation and citation matching both read."""
