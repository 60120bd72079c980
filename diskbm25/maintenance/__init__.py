"""Upkeep of whole indexes."""
