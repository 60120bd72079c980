"""A whole segment: its streams put together, reads that rank nothing, and its verification."""
