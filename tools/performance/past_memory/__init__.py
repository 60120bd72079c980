"""A corpus whose index is far larger than the cache that it is given. Linux only."""
