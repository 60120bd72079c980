"""Everything that knows LMDB or msgpack. docs/format.md specifies what it writes."""
