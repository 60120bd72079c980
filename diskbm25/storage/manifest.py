"""The small records that say what an index is made of."""

from collections.abc import Callable
from typing import Any, NamedTuple

import msgpack

from ..errors import CorruptIndex, NotAnIndex, UnsupportedFormat
from ..schema.settings import Settings, from_record, to_record
from . import keys

Get = Callable[[bytes], Any]  # a transaction's


class SegmentInfo(NamedTuple):
    id: int  # never reused once published
    documents: int
    dead: int
    live_length: int
    recent: int  # deletes listed in the stream of that name
    page_size: int
    block: int
    length_shift: int
    a: float  # with b, what its bounds were taken under
    b: float
    streams: dict[str, int]  # their sizes

    @property
    def live(self) -> int:
        return self.documents - self.dead

    @property
    def size(self) -> int:
        return sum(self.streams.values())


class Manifest(NamedTuple):
    commit: int
    next_segment: int
    segments: tuple[SegmentInfo, ...]  # in the order that their documents were added

    @property
    def segment_ids(self) -> set[int]:
        return {info.id for info in self.segments}


def pack_manifest(manifest: Manifest) -> bytes:
    return keys.seal(keys.MANIFEST, msgpack.packb(manifest))


def read_manifest(get: Get) -> Manifest:
    commit, next_segment, segments = msgpack.unpackb(keys.unseal(keys.MANIFEST, get(keys.MANIFEST)))
    return Manifest(commit, next_segment, tuple(SegmentInfo(*segment) for segment in segments))


def first_values(settings: Settings) -> list[tuple[bytes, bytes]]:
    """All that an empty index holds, in key order."""
    return [
        (keys.FORMAT, keys.seal(keys.FORMAT, keys.FORMAT_NAME + b"%d" % keys.FORMAT_VERSION)),
        (keys.MANIFEST, pack_manifest(Manifest(0, 1, ()))),
        (keys.SETTINGS, keys.seal(keys.SETTINGS, msgpack.packb(to_record(settings), unicode_errors="surrogatepass"))),
    ]


def read_settings(get: Get, path: str) -> Settings:
    """Checks the format first."""
    marker = get(keys.FORMAT)
    is_marked = marker is not None and marker[: len(keys.FORMAT_NAME)] == keys.FORMAT_NAME
    if not is_marked and not keys.is_sealed(keys.MANIFEST, get(keys.MANIFEST) or b""):
        raise not_an_index(path)
    version = bytes(keys.unseal(keys.FORMAT, marker)).removeprefix(keys.FORMAT_NAME)
    if not version.isdigit():
        raise CorruptIndex("its format marker is unreadable")
    if int(version) > keys.FORMAT_VERSION:
        raise UnsupportedFormat(
            f"{path} has format {int(version)}, and this release reads up to {keys.FORMAT_VERSION}; upgrade diskbm25"
        )
    return from_record(msgpack.unpackb(keys.unseal(keys.SETTINGS, get(keys.SETTINGS)), unicode_errors="surrogatepass"))


def not_an_index(path: str) -> NotAnIndex:
    return NotAnIndex(f"{path} holds an LMDB database that is not a diskbm25 index; check the path")
