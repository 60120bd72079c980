"""The encodings of a segment's streams, and the cursors that read them."""
