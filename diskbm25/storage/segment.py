"""Segments opened for reading, and the view of one commit that they make up."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ..kernel.base.streams import Stream
from ..kernel.segments.predicate import Predicate
from ..kernel.segments.reader import SegmentReader
from ..kernel.segments.segment import Segment
from . import keys
from .documents import DocumentReader, open_documents
from .manifest import Get, Manifest, SegmentInfo

_SCAN = 4096  # documents a step


class Store(NamedTuple):
    """Where segments' pages come from."""

    get: Get
    read_ahead: Callable[[bytes, int], object]  # It has the disk start on so many values, from a key on.


def tombstone_size(documents: int) -> int:
    return (documents + 63) // 64 * 8


def fetch_page(get: Get, info: SegmentInfo, stream: str, number: int) -> bytes | memoryview:
    """Only a full page is long enough for the kernel to borrow, and LMDB never moves a value so large."""
    key = keys.page_key(info.id, stream, number)
    return keys.unseal(key, get(key))


def fetch_tombstones(get: Get, info: SegmentInfo, number: int) -> bytes | memoryview:
    """A page with no dead document is not stored."""
    key = keys.page_key(info.id, "tombstones", number)
    value = get(key) if info.dead else None
    is_only_page = tombstone_size(info.documents) <= info.page_size
    if value is None and not (info.dead and is_only_page):
        return bytes(min(info.page_size, tombstone_size(info.documents) - number * info.page_size))
    return keys.unseal(key, value)


class OpenSegment:
    """A segment as of one commit. It keeps what an `earlier` commit's has fetched of the unchanging streams."""

    def __init__(self, info: SegmentInfo, store: Store, earlier: "OpenSegment | None" = None) -> None:
        def stream(name: str, size: int) -> Stream:
            def read_ahead(number: int, count: int) -> None:
                store.read_ahead(keys.page_key(info.id, name, number), count)

            # A stream with no full page is so small that asking for it early would save next to nothing.
            has_full_page = info.page_size == keys.FULL_PAGE and size >= keys.FULL_PAGE
            fetch = partial(fetch_page, store.get, info, name)
            return Stream(size, info.page_size, fetch, read_ahead if has_full_page else None)

        streams = dict(earlier.kernel.streams) if earlier else {n: stream(n, s) for n, s in info.streams.items()}
        streams["recent"] = stream("recent", 8 * info.recent)
        streams["tombstones"] = Stream(
            tombstone_size(info.documents), info.page_size, partial(fetch_tombstones, store.get, info)
        )
        self.info = info
        self.kernel: Segment = Segment(info, streams, earlier.kernel.dead_counts if earlier else None)
        self.documents: DocumentReader | None = earlier.documents if earlier else open_documents(streams)

    def reader(self) -> SegmentReader:
        return SegmentReader(self.kernel)

    def live(self, where: Predicate | None = None) -> Iterator[int]:
        reader = self.reader()
        for start in range(0, self.info.documents, _SCAN):
            yield from reader.live(start, start + _SCAN, where)

    def dead(self) -> Iterator[int]:
        reader = self.reader()
        for start in range(0, self.info.documents if self.info.dead else 0, _SCAN):
            end = min(start + _SCAN, self.info.documents)
            yield from set(range(start, end)).difference(reader.live(start, end))


class View:
    """One commit's segments and statistics."""

    def __init__(self, manifest: Manifest, store: Store, earlier: "View | None") -> None:
        known = {segment.info.id: segment for segment in earlier.segments} if earlier else {}

        def opened(info: SegmentInfo) -> OpenSegment:
            segment = known.get(info.id)
            return segment if segment and segment.info == info else OpenSegment(info, store, segment)

        self.manifest, self.settings = manifest, manifest.settings
        self.segments: tuple[OpenSegment, ...] = tuple(map(opened, manifest.segments))
        self.kernels = tuple(segment.kernel for segment in self.segments)
        self.documents = sum(info.live for info in manifest.segments)
        self.total_length = sum(info.live_length for info in manifest.segments)

    @property
    def field_lengths(self) -> list[int]:
        """Each field's total length, unweighted, in an index with positions."""
        if len(self.settings.fields) == 1:
            return [self.total_length // weight for weight in self.settings.fields.values()]
        infos = self.manifest.segments
        return [sum(info.field_lengths[field] for info in infos) for field in range(len(self.settings.fields))]

    def finder(self) -> Callable[[bytes], tuple[int, int] | None]:
        """A function from an id to its live document's segment, by position, and number there."""
        readers = [segment.reader() for segment in self.segments]

        def find(id: bytes) -> tuple[int, int] | None:
            for position, reader in enumerate(readers):
                if (number := reader.find(id)) >= 0:
                    return position, number
            return None

        return find
