"""Benchmarks and long-running checks. Run each from the repository root: `python -m tools.NAME`."""
