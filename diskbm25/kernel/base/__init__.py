"""What the rest stands on: buffers, paged streams, sorting, and guards against interrupts."""
