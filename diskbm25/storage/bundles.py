"""The stored documents of format 1: neighbours compressed together in bundles, and a table of where each one is."""

import struct
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

import msgpack

from ..errors import CorruptIndex
from ..kernel.base.streams import Sink, Stream
from .documents import DocumentReader, inflate

_BUNDLE_BYTES = 4096  # Larger bundles compress better, and every hit pays for a whole one.
_BUNDLE_DOCUMENTS = 255
_PLACE = struct.Struct("<Q")  # a bundle's offset, above one byte of position within it
_HEADER = struct.Struct("<IB")  # a bundle's compressed size and number of documents


class _ThreadState(threading.local):
    """A zstd decompressor serves one thread at a time, so each thread has its own."""

    def __init__(self) -> None:
        self.decompress: Any = None


_thread = _ThreadState()


class BundleWriter:
    def __init__(self, sink: Callable[[str], Sink]) -> None:
        import zstandard

        self._bundles, self._places = sink("documents"), sink("documents.index")
        self._compress = zstandard.ZstdCompressor(level=1).compress
        self._pack = msgpack.Packer().pack
        self._waiting: list[bytes] = []
        self._waiting_bytes = 0

    def add(self, packed: bytes) -> None:
        if len(packed) > _BUNDLE_BYTES:  # Reading a small document must never mean inflating a huge one.
            self.flush()
        self._waiting.append(packed)
        self._waiting_bytes += len(packed)
        if self._waiting_bytes >= _BUNDLE_BYTES or len(self._waiting) == _BUNDLE_DOCUMENTS:
            self.flush()

    def copy(self, source: DocumentReader, live: Iterable[int], dead: Iterable[int]) -> None:
        """Bundles that are whole, and not a small commit's scraps, are copied still compressed."""
        if not isinstance(source, BundleReader):
            raise CorruptIndex("a segment of format 1 has the stored documents of a later format")
        for offset, positions in source.by_bundle(live):
            compressed, count = source.bundle(offset)
            _require_within(max(positions), count)
            if len(positions) == count and len(compressed) >= _BUNDLE_BYTES // 4:
                self.flush()
                self._write(compressed, count)
            else:
                packed = _unbundle(compressed, count)
                for position in positions:
                    self.add(packed[position])

    def flush(self) -> None:
        if self._waiting:
            self._write(self._compress(self._pack(self._waiting)), len(self._waiting))
            self._waiting, self._waiting_bytes = [], 0

    def _write(self, compressed: bytes, count: int) -> None:
        first = len(self._bundles) << 8
        self._places.write(struct.pack(f"<{count}Q", *range(first, first + count)))
        self._bundles.write(_HEADER.pack(len(compressed), count) + compressed)


class BundleReader(DocumentReader):
    def __init__(self, streams: Mapping[str, Stream]) -> None:
        self._bundles, self._places = streams["documents"], streams["documents.index"]
        self._latest: tuple[int, list[bytes]] = -1, []  # so that a scan inflates each bundle once

    def packed(self, number: int) -> bytes:
        offset, position = divmod(self._place(number), 256)
        latest, packed = self._latest
        if offset != latest:
            packed = _unbundle(*self.bundle(offset))
            if len(packed) > 1:  # A lone document may be huge.
                self._latest = offset, packed
        _require_within(position, len(packed))
        return packed[position]

    def stored_bytes(self, numbers: Iterable[int]) -> int:
        """A bundle's bytes are shared out by its documents' sizes before compression."""
        total = 0
        for offset, positions in self.by_bundle(numbers):
            size, count = _HEADER.unpack(self._bundles.read(offset, _HEADER.size))
            if len(positions) < count:
                sizes = dict(enumerate(map(len, _unbundle(*self.bundle(offset)))))
                size = size * sum(sizes.get(position, 0) for position in positions) // (sum(sizes.values()) or 1)
            total += size
        return total

    def by_bundle(self, numbers: Iterable[int]) -> Iterator[tuple[int, list[int]]]:
        for offset, together in groupby(map(self._place, numbers), lambda place: place >> 8):
            yield offset, [place & 255 for place in together]

    def bundle(self, offset: int) -> tuple[bytes, int]:
        size, count = _HEADER.unpack(self._bundles.read(offset, _HEADER.size))
        return self._bundles.read(offset + _HEADER.size, size), count

    def _place(self, number: int) -> int:
        return int.from_bytes(self._places.read(_PLACE.size * number, _PLACE.size), "little")


def _require_within(position: int, count: int) -> None:
    if position >= count:
        raise CorruptIndex("a stored document lies past the end of its bundle")


def _unbundle(compressed: bytes, count: int) -> list[bytes]:
    if _thread.decompress is None:
        import zstandard

        _thread.decompress = zstandard.ZstdDecompressor().decompress
    try:
        packed = msgpack.unpackb(inflate(_thread.decompress, compressed))
    except (TypeError, ValueError) as error:
        raise CorruptIndex(f"a bundle of stored documents does not decode ({error})") from error
    if type(packed) is not list or len(packed) != count:
        raise CorruptIndex("a bundle has the wrong number of documents")
    return packed
