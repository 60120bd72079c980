"""Reads of one commit that rank nothing: where a document is, its terms, and a term's postings."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..analysis import Analyzer
from ..errors import DocumentNotFound
from ..kernel.ranking.query import Query as KernelQuery
from ..nesting import value_at
from ..query.statistics import Statistics
from ..query.terms import Weights
from ..schema.ids import decode
from ..schema.settings import Settings
from ..storage.segment import View


def place(view: View, id: bytes) -> tuple[int, int]:
    """The live document's segment, by position, and its number there."""
    found = view.finder()(id)
    if found is None:
        raise DocumentNotFound(f"no document has the id {decode(id)!r:.80}")
    return found


def statistics(view: View, terms: Weights) -> Statistics:
    frequencies = KernelQuery(view.kernels, terms, ()).frequencies()
    return Statistics(view.documents, view.total_length, dict(zip(terms, frequencies, strict=True)))


def postings(view: View, term: bytes) -> tuple[array[int], array[int]]:
    positions, frequencies, first = array("I"), array("I"), 0
    for segment in view.segments:
        found = segment.reader().postings(term, first)
        positions += found[0]
        frequencies += found[1]
        first += segment.info.live
    return positions, frequencies


def lengths(view: View) -> array[int]:
    found = array("I")
    for segment in view.segments:
        found.extend(map(segment.reader().length, segment.live()))
    return found


def stored_document(view: View, id: bytes) -> dict[str, Any]:
    """Fetches a live document. The index must be one that stores them."""
    position, number = place(view, id)
    documents = view.segments[position].documents
    assert documents is not None
    return documents.get(number)


def indexed_counts(view: View, id: bytes) -> dict[str, int]:
    """There is no forward index, so this asks every posting list of the document's segment."""
    position, number = place(view, id)
    return {decode(term): count for term, count in view.segments[position].reader().term_counts(number).items()}


def analyzed_counts(document: Mapping[str, Any], analyzer: Analyzer, settings: Settings) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for field, weight in settings.fields.items():
        for term in analyzer.field_terms(value_at(document, field, settings.rules)):
            counts[term] += weight
    return dict(counts)
