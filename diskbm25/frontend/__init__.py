"""What the front ends share. It is internal, and is their only way to the core besides the public API."""
