"""The performance table: a module for each kind of row. Run `python -m tools.performance`."""
