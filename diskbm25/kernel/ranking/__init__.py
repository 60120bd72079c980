"""From a query to its exact top k."""
