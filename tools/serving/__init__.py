"""Load, soak and fuzz runs against a real server on loopback. docs/server.md has the method."""
