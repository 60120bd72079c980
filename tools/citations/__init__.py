"""Measures citation matching. docs/citations.md has the results."""
