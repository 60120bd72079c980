"""Collectors that go by the filter values of a query's matches: facets, sorting and groups."""
