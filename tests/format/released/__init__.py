"""Indexes and pickles that release 0.1.0 wrote, with its answers."""
