"""Stored documents: neighbours compressed together in frames, and a table of where each one is."""

import struct
import threading
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

import msgpack

from ..errors import CorruptIndex
from ..kernel.base.streams import Sink, Stream
from .packing import unpack

_FRAME_BYTES = 4096  # larger frames compress better, and every hit pays for a whole one
_FRAME_DOCUMENTS = 255
_PLACE = struct.Struct("<Q")  # a frame's offset, above one byte of position within it
_HEADER = struct.Struct("<IB")  # a frame's compressed size and number of documents


class _Codecs(threading.local):
    def __init__(self) -> None:
        self.decompress: Any = None


_codecs = _Codecs()


class DocumentWriter:
    def __init__(self, frames: Sink, places: Sink) -> None:
        import zstandard

        self._frames, self._places = frames, places
        self._compress = zstandard.ZstdCompressor(level=1).compress
        self._pack = msgpack.Packer().pack
        self._waiting: list[bytes] = []
        self._waiting_bytes = 0

    def add(self, packed: bytes) -> None:
        if len(packed) > _FRAME_BYTES:  # so that reading a small document never means inflating a huge one
            self.end_frame()
        self._waiting.append(packed)
        self._waiting_bytes += len(packed)
        if self._waiting_bytes >= _FRAME_BYTES or len(self._waiting) == _FRAME_DOCUMENTS:
            self.end_frame()

    def copy(self, source: "DocumentReader", numbers: Iterable[int]) -> None:
        """Frames that are whole, and not a small commit's scraps, are copied still compressed."""
        for offset, positions in source.by_frame(numbers):
            compressed, count = source.frame(offset)
            if max(positions) >= count:
                raise CorruptIndex("a stored document lies past the end of its frame")
            if len(positions) == count and len(compressed) >= _FRAME_BYTES // 4:
                self.end_frame()
                self._write(compressed, count)
            else:
                packed = _inflate(compressed, count)
                for position in positions:
                    self.add(packed[position])

    def end_frame(self) -> None:
        if self._waiting:
            self._write(self._compress(self._pack(self._waiting)), len(self._waiting))
            self._waiting, self._waiting_bytes = [], 0

    def _write(self, compressed: bytes, count: int) -> None:
        first = len(self._frames) << 8
        self._places.write(struct.pack(f"<{count}Q", *range(first, first + count)))
        self._frames.write(_HEADER.pack(len(compressed), count) + compressed)


class DocumentReader:
    def __init__(self, streams: Mapping[str, Stream]) -> None:
        self._frames, self._places = streams["documents"], streams["documents.index"]

    def get(self, number: int) -> dict[str, Any]:
        (place,) = _PLACE.unpack(self._places.read(8 * number, 8))
        return _document(_inflate(*self.frame(place >> 8)), place & 255)

    def get_many(self, numbers: Iterable[int]) -> Iterator[dict[str, Any]]:
        for offset, positions in self.by_frame(numbers):
            yield from self.in_frame(offset, positions)

    def in_frame(self, offset: int, positions: list[int]) -> list[dict[str, Any]]:
        packed = _inflate(*self.frame(offset))
        return [_document(packed, position) for position in positions]

    def stored_bytes(self, numbers: Iterable[int]) -> int:
        """About what these documents take: a frame's bytes are shared out by their sizes before compression."""
        total = 0
        for offset, positions in self.by_frame(numbers):
            size, count = _HEADER.unpack(self._frames.read(offset, _HEADER.size))
            if len(positions) < count:
                sizes = dict(enumerate(map(len, _inflate(*self.frame(offset)))))
                size = size * sum(sizes.get(position, 0) for position in positions) // (sum(sizes.values()) or 1)
            total += size
        return total

    def by_frame(self, numbers: Iterable[int]) -> Iterator[tuple[int, list[int]]]:
        places = (_PLACE.unpack(self._places.read(8 * number, 8))[0] for number in numbers)
        for offset, together in groupby(places, lambda place: place >> 8):
            yield offset, [place & 255 for place in together]

    def frame(self, offset: int) -> tuple[bytes, int]:
        size, count = _HEADER.unpack(self._frames.read(offset, _HEADER.size))
        return self._frames.read(offset + _HEADER.size, size), count


def _inflate(compressed: bytes, count: int) -> list[bytes]:
    if _codecs.decompress is None:
        import zstandard

        _codecs.decompress = zstandard.ZstdDecompressor().decompress
    try:
        packed: list[bytes] = msgpack.unpackb(_codecs.decompress(compressed))
        if len(packed) == count:
            return packed
    except MemoryError:
        raise
    except Exception as error:
        raise CorruptIndex(f"stored documents do not decompress ({error})") from error
    raise CorruptIndex("a frame has the wrong number of documents")


def _document(packed: list[bytes], position: int) -> dict[str, Any]:
    try:
        document: dict[str, Any] = unpack(packed[position])
    except (ArithmeticError, IndexError, TypeError, ValueError) as error:
        raise CorruptIndex(f"a stored document does not decode ({error})") from error
    return document
