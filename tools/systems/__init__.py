"""Runs the tests as other systems would, on Linux."""
