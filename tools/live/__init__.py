"""Benchmarks of an index that changes: memory, commits, searching between merges, crashes and opening."""
