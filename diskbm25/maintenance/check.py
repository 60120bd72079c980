"""Reads everything in an index, and says whether it is whole."""

from collections import deque
from itertools import combinations
from typing import NamedTuple

from ..errors import CorruptIndex
from ..kernel.verify import verify
from ..storage import keys
from ..storage.environment import Environment, Pin
from ..storage.manifest import read_manifest
from ..storage.segment import OpenSegment, View

_VALUES_A_READ = 256


class CheckReport(NamedTuple):
    """What a check read and found sound."""

    documents: int
    segments: int
    postings: int
    values: int


def check(environment: Environment, pin: Pin) -> CheckReport:
    values = _check_checksums(environment, pin)
    with pin:
        view = View(read_manifest(environment.get), environment.get, None)  # trusting nothing fetched before
    postings = 0
    for segment in view.segments:
        with pin:
            try:
                postings += _check_segment(segment, bool(environment.settings.filters))
            except CorruptIndex as error:
                raise CorruptIndex(f"segment {segment.info.id}: {error.args[0]}") from None
    for older, newer in combinations(view.segments, 2):
        with pin:
            if older.reader().replaced_by(newer.reader()):
                raise CorruptIndex(f"an id is live in both segment {older.info.id} and {newer.info.id}")
    return CheckReport(view.documents, len(view.segments), postings, values)


def _check_checksums(environment: Environment, pin: Pin) -> int:
    start, count = b"\0", 0
    while True:
        with pin:
            batch = environment.scan(start, b"", _VALUES_A_READ)
            for key in batch:
                keys.unseal(key, environment.get(key))
        if not batch:
            return count
        start, count = batch[-1] + b"\0", count + len(batch)


def _check_segment(segment: OpenSegment, has_filters: bool) -> int:
    _, postings, live_length = verify(segment.kernel, has_filters)
    if live_length != segment.info.live_length:
        raise CorruptIndex("its documents' lengths do not add up")
    if segment.documents is not None:
        deque(segment.documents.get_many(range(segment.info.documents)), maxlen=0)
    return postings
