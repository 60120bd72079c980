"""From text to a new segment, and from several segments to one."""
