"""Reads everything in an index, and says whether it is whole."""

from collections import deque
from itertools import combinations
from typing import NamedTuple

from ..errors import CorruptIndex
from ..indexing.waste import in_steps
from ..kernel.segments.verify import verify
from ..schema.settings import Settings
from ..storage.environment import Environment, Pin
from ..storage.manifest import Manifest, read_manifest
from ..storage.segment import OpenSegment, View
from .pages import check_pages


class CheckReport(NamedTuple):
    """What a check read and found sound.

    Attributes:
        documents: The live documents.
        segments: The segments.
        postings: The postings in all of their lists.
        values: The values in the database whose checksums were verified.
    """

    documents: int
    segments: int
    postings: int
    values: int


def check(environment: Environment, pin: Pin) -> CheckReport:
    check_pages(environment, pin)
    values = sum(1 for _ in environment.values(pin))  # which verifies their checksums
    with pin.reading():  # A new view trusts nothing that was fetched before.
        view = View(read_manifest(environment.get, environment.path), environment.store, None)
    _check_manifest(view.manifest)
    postings = 0
    for segment in view.segments:
        with pin.reading():
            try:
                postings += _check_segment(segment, view.settings)
            except CorruptIndex as error:
                raise CorruptIndex(f"segment {segment.info.id}: {error.args[0]}") from None
    for older, newer in combinations(view.segments, 2):
        with pin.reading():
            if older.reader().replaced_by(newer.reader()):
                raise CorruptIndex(f"an id is live in both segment {older.info.id} and {newer.info.id}")
    return CheckReport(view.documents, len(view.segments), postings, values)


def _check_manifest(manifest: Manifest) -> None:
    ids = manifest.segment_ids
    if len(ids) < len(manifest.segments) or max(ids, default=0) >= manifest.next_segment:
        raise CorruptIndex("its manifest gives one id to two segments")


def _check_segment(segment: OpenSegment, settings: Settings) -> int:
    table = segment.info.documents * len(segment.info.field_lengths) << segment.info.length_shift
    if segment.info.streams.get("lengths.fields", 0) != table:
        raise CorruptIndex("it does not have a length for each field of each document")
    _, postings, live_length = verify(segment.kernel, bool(settings.filters), bytes(settings.fields.values()))
    if live_length != segment.info.live_length:
        raise CorruptIndex("its documents' lengths do not add up")
    totals = map(segment.reader().field_lengths, in_steps(segment.live() if segment.info.field_lengths else ()))
    if list(map(sum, zip(*totals, strict=True))) != list(segment.info.field_lengths):
        raise CorruptIndex("its fields' lengths do not add up")
    if segment.documents is not None:
        deque(map(segment.documents.get, range(segment.info.documents)), maxlen=0)
    return postings
