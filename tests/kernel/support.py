"""Kernel segments over plain bytes, with no storage under them."""

from types import SimpleNamespace

from diskbm25.kernel.base.streams import Stream
from diskbm25.kernel.segments.segment import Segment

PAGE = 16320
INDEXED = ("terms", "numbers", "ids", "filters")
STREAMS = ("postings", "skips", "tombstones", "recent", *INDEXED, *(f"{name}.index" for name in INDEXED))


def stream_of(data):
    return Stream(len(data), PAGE, lambda number: data[number * PAGE :][:PAGE])


def segment_of(documents, contents):
    """Streams that are not given are empty. Every length is 1, and is made only when read."""
    streams = {name: stream_of(contents.get(name, b"")) for name in (*STREAMS, *contents)}
    streams["lengths"] = Stream(documents, PAGE, lambda *_: b"\1" * PAGE)
    return Segment(
        SimpleNamespace(documents=documents, dead=0, block=128, length_shift=0, a=1.0, b=1.0, field_lengths=()), streams
    )
