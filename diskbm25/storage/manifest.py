"""The small records that say what an index is made of."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import msgpack

from ..errors import CorruptIndex, NotAnIndex, UnsupportedFormat
from ..schema.filters import TYPES
from ..schema.settings import RULES, Settings, from_record, to_record
from . import keys

Get = Callable[[bytes], Any]  # It gives a key's sealed value, or None.

# What a manifest may require of its readers. A later release adds to this when it need not change the whole format.
FEATURES: frozenset[str] = frozenset(["positions"])
_MANIFESTS = keys.MANIFEST, keys.FORMAT_1_MANIFEST


class SegmentInfo(NamedTuple):
    """A segment's entry in the manifest. docs/format.md specifies each item."""

    id: int  # never reused once published
    documents: int
    dead: int
    live_length: int
    recent: int  # deletes listed in the stream of that name
    page_size: int
    block: int
    length_shift: int
    a: float  # Its bounds were taken with the damping (a + b * length) / frequency.
    b: float
    streams: dict[str, int]  # their sizes
    field_lengths: Sequence[int] = ()  # live and unweighted, if it has positions and several fields

    @property
    def live(self) -> int:
        return self.documents - self.dead

    @property
    def size(self) -> int:
        return sum(self.streams.values())


class Stats(NamedTuple):
    """An index's counts and sizes.

    Attributes:
        documents: The live documents.
        deleted: The deleted or replaced documents that no merge has yet removed.
        segments: How many segments hold them.
        total_length: The terms in all live documents, field weights counted.
        average_length: The terms in a live document, on average.
        commit: The number of the commit.
        format: The version of the format on disk.
        data_bytes: The bytes in the segments.
        file_bytes: The bytes in the index's file, free space included.
        positions: Whether it can find phrases, prefixes, typos and fields.
    """

    documents: int
    deleted: int
    segments: int
    total_length: int
    average_length: float
    commit: int
    format: int
    data_bytes: int
    file_bytes: int
    positions: bool = False


class Manifest(NamedTuple):
    commit: int
    next_segment: int
    segments: tuple[SegmentInfo, ...]  # in the order that their documents were added
    settings: Settings
    settled: int  # the commit that gave it those settings

    @property
    def segment_ids(self) -> set[int]:
        return {info.id for info in self.segments}

    @property
    def format(self) -> int:
        """An index keeps format 1, which the first release can still use, for as long as it keeps the first rules."""
        return 1 if self.settings.rules == 1 else keys.FORMAT_VERSION


def manifest_values(manifest: Manifest) -> dict[bytes, bytes | None]:
    """What a commit writes. One that brings new settings also writes those, and the format's marker."""
    if manifest.format == 1:
        segments = [info[: SegmentInfo._fields.index("field_lengths")] for info in manifest.segments]
        values = {keys.FORMAT_1_MANIFEST: _packed((manifest.commit, manifest.next_segment, segments))}
    else:
        record = {name: getattr(manifest, name) for name in ("commit", "next_segment", "segments", "settled")}
        values = {keys.MANIFEST: _packed({"requires": ["positions"] if manifest.settings.positions else [], **record})}
    removals: dict[bytes, None] = {}
    if manifest.settled == manifest.commit:
        settings = to_record(manifest.settings)
        if manifest.format == 1:
            settings = {name: value for name, value in settings.items() if name not in Settings._field_defaults}
        else:
            removals[keys.FORMAT_1_MANIFEST] = None
        values |= {keys.SETTINGS: _packed(settings), keys.FORMAT: keys.FORMAT_NAME + b"%d" % manifest.format}
    return {**removals, **{key: keys.seal(key, value) for key, value in values.items()}}


def first_values(settings: Settings) -> list[tuple[bytes, bytes]]:
    """All that an empty index holds, in key order."""
    return sorted((key, value) for key, value in manifest_values(Manifest(0, 1, (), settings, 0)).items() if value)


def read_manifest(get: Get, path: str = "the index", earlier: Manifest | None = None) -> Manifest:
    """Checks the format and what the commit requires. An `earlier` manifest of the file saves reading the settings."""
    if _read_format(get, path) == 1:
        commit, next_segment, segments = _unpacked(get, keys.FORMAT_1_MANIFEST)
        settled = 0
    else:
        record = _unpacked(get, keys.MANIFEST)
        _require_known(path, set(record["requires"]) - FEATURES)
        commit, next_segment, segments, settled = itemgetter("commit", "next_segment", "segments", "settled")(record)
    settings = earlier.settings if earlier and earlier.settled == settled else _read_settings(get, path)
    infos = tuple(SegmentInfo(*segment) for segment in segments)
    _require_fitting(infos, settings)
    return Manifest(commit, next_segment, infos, settings, settled)


def _require_fitting(segments: Sequence[SegmentInfo], settings: Settings) -> None:
    """The kernel looks up the settings' weights by a segment's numbers of fields, so the two must agree."""
    fields = len(settings.fields) if settings.positions and len(settings.fields) > 1 else 0
    for info in segments:
        if ("positions" in info.streams, len(info.field_lengths)) != (settings.positions, fields):
            raise CorruptIndex(f"segment {info.id} differs from its index in its positions or its number of fields")


def _read_format(get: Get, path: str) -> int:
    marker = get(keys.FORMAT)
    is_marked = marker is not None and marker[: len(keys.FORMAT_NAME)] == keys.FORMAT_NAME
    if not is_marked and not any(keys.is_sealed(key, get(key) or b"") for key in _MANIFESTS):
        raise not_an_index(path)
    version = bytes(keys.unseal(keys.FORMAT, marker)).removeprefix(keys.FORMAT_NAME)
    if not version.isdigit():
        raise CorruptIndex("its format marker is unreadable")
    if int(version) > keys.FORMAT_VERSION:
        raise UnsupportedFormat(
            f"{path} has format {int(version)}, and this release reads up to {keys.FORMAT_VERSION}; upgrade diskbm25"
        )
    return int(version)


def _read_settings(get: Get, path: str) -> Settings:
    record = _unpacked(get, keys.SETTINGS)
    _require_known(path, record.keys() - set(Settings._fields))
    _require_known(path, {f"rules {record['rules']}"} if record.get("rules", 1) > RULES else set())
    _require_known(path, {f"filters of type {name}" for name in record["filters"].values() if name not in TYPES})
    return from_record(record)


def _require_known(path: str, unknown: set[str]) -> None:
    if unknown:
        raise UnsupportedFormat(f"{path} uses {', '.join(sorted(unknown))}, which this release lacks; upgrade diskbm25")


def _packed(value: object) -> bytes:
    packed: bytes = msgpack.packb(value, unicode_errors="surrogatepass")
    return packed


def _unpacked(get: Get, key: bytes) -> Any:
    return msgpack.unpackb(keys.unseal(key, get(key)), unicode_errors="surrogatepass")


def not_an_index(path: str) -> NotAnIndex:
    return NotAnIndex(f"{path} holds an LMDB database that is not a diskbm25 index; check the path")
