"""How much of a segment its dead documents take up. A few large ones can be most of it."""

import struct
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ..storage import keys
from ..storage.manifest import Get, SegmentInfo
from ..storage.segment import OpenSegment

WASTE = "waste"
_RECORD = struct.Struct("<QQQ")
_DOCUMENTS_PER_STEP = 1 << 16


class Waste(NamedTuple):
    """The totals of a segment's dead documents."""

    documents: int = 0
    length: int = 0
    size: int = 0  # the bytes of their ids, filter values and stored documents

    def plus(self, segment: OpenSegment, documents: list[int]) -> "Waste":
        reader = segment.reader()
        size = sum(map(reader.row_bytes, documents))
        if segment.documents is not None:
            size += segment.documents.stored_bytes(documents)
        length = sum(map(reader.length, documents))
        return Waste(self.documents + len(documents), self.length + length, self.size + size)

    def share_of(self, info: SegmentInfo) -> float:
        """There is no forward index, so a document's share of the posting lists is taken to be that of the length."""
        inverted = sum(info.streams.get(name, 0) for name in ("terms", "postings", "skips", "positions"))
        return (self.size + inverted * self.length / (self.length + info.live_length or 1)) / info.size

    def pack(self) -> bytes:
        return _RECORD.pack(*self)


def read_waste(get: Get, segment: OpenSegment) -> Waste:
    """Reads a segment's totals, or counts them afresh if they are misshapen, missing or behind.

    An earlier release does not keep them, and they are only a hint, so none of these is an error.
    """
    key = keys.page_key(segment.info.id, WASTE, 0)
    if segment.info.dead and (value := get(key)) is not None:
        record = keys.unseal(key, value)
        if len(record) == _RECORD.size and (waste := Waste(*_RECORD.unpack(record))).documents == segment.info.dead:
            return waste
    waste = Waste()
    for documents in in_steps(segment.dead()):
        waste = waste.plus(segment, documents)
    return waste


def in_steps(documents: Iterable[int]) -> Iterator[list[int]]:
    """Groups document numbers into sorted batches, so that neighbours share the reading of their pages."""
    remaining = iter(documents)
    while step := sorted(islice(remaining, _DOCUMENTS_PER_STEP)):
        yield step
