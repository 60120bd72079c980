"""Walks over all of a commit's documents or terms, a short read at a time."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ..errors import CorruptIndex
from ..kernel.segments.predicate import Predicate
from ..schema.ids import decode
from ..storage.environment import Pin
from ..storage.segment import OpenSegment

_ITEMS_PER_READ = 256


def live_batches(pin: Pin, where: Predicate | None) -> Iterator[tuple[OpenSegment, Any]]:
    """The live documents' numbers, in the order of adding. Read them inside the pin, and yield outside it."""
    with pin.reading() as view:
        segments = view.segments
    for segment in segments:
        for start in range(0, segment.info.documents, _ITEMS_PER_READ):
            with pin.reading():
                numbers = segment.reader().live(start, start + _ITEMS_PER_READ, where)
            yield segment, numbers


def list_ids(pin: Pin, where: Predicate | None) -> Iterator[str]:
    for segment, numbers in live_batches(pin, where):
        with pin.reading():
            ids = list(map(segment.reader().id, numbers))
        yield from map(decode, ids)


def list_documents(pin: Pin, where: Predicate | None) -> Iterator[dict[str, Any]]:
    for segment, numbers in live_batches(pin, where):
        assert segment.documents is not None
        for number in numbers:  # They are read one at a time, since they may be huge.
            with pin.reading():
                document = segment.documents.get(number)
            yield document


def list_terms(pin: Pin) -> Iterator[tuple[str, int]]:
    import heapq

    with pin.reading() as view:
        segments = view.segments
    merged = heapq.merge(*(_terms_of(pin, segment) for segment in segments))
    for term, entries in groupby(merged, lambda entry: entry[0]):
        if frequency := sum(count for _, count in entries):
            yield decode(term), frequency


def _terms_of(pin: Pin, segment: OpenSegment) -> Iterator[tuple[bytes, int]]:
    start = b""
    while True:
        with pin.reading():
            entries = segment.reader().terms(start, _ITEMS_PER_READ)
        if not entries:
            return
        if entries[-1][0] < start:
            raise CorruptIndex("a lexicon is out of order")
        yield from entries
        start = entries[-1][0] + b"\0"
