"""Reads stored documents. Each is a zstd frame of its own, and a span of neighbours shares a dictionary."""

import struct
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..errors import CorruptIndex
from ..kernel.base.streams import Stream
from .packing import unpack

MAGIC = b"\x28\xb5\x2f\xfd"  # Every zstd frame starts with this, so it is not stored.
SPAN = struct.Struct("<QQ")  # its first document, and where its dictionary ends
_EXTENT = struct.Struct("<QQ")  # where a frame starts and ends
_KEPT_DECOMPRESSORS = 128  # in a process; each takes about 130 kB
_GREATEST_RATIO = 1 << 15  # A zstd block takes at least 4 bytes, and gives at most 128 KiB.

# A decompressor serves one dictionary and one thread. The keys hold no reader, so they keep no index open.
_decompressors: dict[tuple[object, int, int], Callable[[bytes], bytes]] = {}


class DocumentReader:
    """A segment's stored documents, by their numbers."""

    def packed(self, number: int) -> bytes:
        raise NotImplementedError

    def stored_bytes(self, numbers: Iterable[int]) -> int:
        """About what these documents take. Ascending numbers are the quickest."""
        raise NotImplementedError

    def get(self, number: int) -> dict[str, Any]:
        packed = self.packed(number)
        try:
            document = unpack(packed)
        except (ArithmeticError, TypeError, ValueError) as error:
            raise CorruptIndex(f"a stored document does not decode ({error})") from error
        if type(document) is not dict:
            raise CorruptIndex("a stored document is not a map")
        return document


def open_documents(streams: Mapping[str, Stream]) -> DocumentReader | None:
    if "dictionaries" in streams:
        return FrameReader(streams)
    if "documents" in streams:
        from .bundles import BundleReader

        return BundleReader(streams)
    return None


class FrameReader(DocumentReader):
    """Spans are numbered from 1. The documents before the first are span 0, which has no dictionary."""

    def __init__(self, streams: Mapping[str, Stream]) -> None:
        self._frames, self._offsets = streams["documents"], streams["documents.index"]
        self._dictionaries, self._spans = streams["dictionaries"], streams["dictionaries.index"]
        self._firsts: list[int] = []
        self._identity = object()

    def packed(self, number: int) -> bytes:
        frame = MAGIC + self.frame(number)
        key = self._identity, self.span_of(number), threading.get_ident()
        return inflate(_decompressors.get(key) or _remember(key, self.dictionary(key[1])), frame)

    def stored_bytes(self, numbers: Iterable[int]) -> int:
        extents = (_EXTENT.unpack(self._offsets.read(8 * number, 16)) for number in numbers)
        return sum(max(0, end - start) for start, end in extents)

    def frame(self, number: int) -> bytes:
        start, end = _EXTENT.unpack(self._offsets.read(8 * number, 16))
        if end <= start:
            raise CorruptIndex("a stored document ends before it starts")
        return self._frames.read(start, end - start)

    def span_of(self, number: int) -> int:
        return bisect_right(self._firsts or self._read_firsts(), number, 1) - 1

    def span_bytes(self, span: int) -> int:
        """What its frames take."""
        edges = [*(self._firsts or self._read_firsts())[span : span + 2], len(self._offsets) // 8 - 1]
        start, end = (int.from_bytes(self._offsets.read(8 * number, 8), "little") for number in edges[:2])
        return end - start

    def dictionary(self, span: int) -> bytes:
        start, end = self._dictionary_end(span - 1), self._dictionary_end(span)
        if end < start:
            raise CorruptIndex("a dictionary of stored documents ends before it starts")
        return self._dictionaries.read(start, end - start)

    def _dictionary_end(self, span: int) -> int:
        return SPAN.unpack(self._spans.read(SPAN.size * (span - 1), SPAN.size))[1] if span > 0 else 0

    def _read_firsts(self) -> list[int]:
        """Each span's first document. Opening a segment reads nothing, so this waits for the first hit."""
        table = self._spans.read(0, len(self._spans) - len(self._spans) % SPAN.size)
        firsts = [0, *(first for first, _ in SPAN.iter_unpack(table))]
        if firsts != sorted(firsts) or firsts[-1] >= len(self._offsets) // 8:
            raise CorruptIndex("the spans of stored documents are out of order")
        self._firsts = firsts
        return firsts


def _remember(key: tuple[object, int, int], dictionary: bytes) -> Callable[[bytes], bytes]:
    import zstandard

    try:
        prepared = zstandard.ZstdCompressionDict(dictionary) if dictionary else None
        decompress = zstandard.ZstdDecompressor(prepared).decompress
    except zstandard.ZstdError as error:
        raise CorruptIndex(f"a dictionary of stored documents does not load ({error})") from error
    for oldest in list(_decompressors)[: 1 - _KEPT_DECOMPRESSORS]:
        _decompressors.pop(oldest, None)  # Another thread may have been quicker.
    _decompressors[key] = decompress
    return decompress


def inflate(decompress: Callable[[bytes], bytes], frame: bytes) -> bytes:
    try:
        return decompress(frame)
    except Exception as error:
        import zstandard

        if not isinstance(error, zstandard.ZstdError | MemoryError | OverflowError):
            raise
        if isinstance(error, MemoryError) and zstandard.frame_content_size(frame) <= _GREATEST_RATIO * len(frame):
            raise
        raise CorruptIndex(f"a stored document does not decompress ({error})") from error
