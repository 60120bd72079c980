"""Measurements of phrases, prefixes and typos."""
