"""What a score depends on beyond the document itself."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Statistics(NamedTuple):
    """What a query's scores depend on beyond each document. Those of disjoint indexes add up with `+`.

    Attributes:
        documents: The live documents.
        total_length: The sum of their lengths.
        frequencies: How many documents have each of the query's terms. Keys that are not strings are internal.
    """

    documents: int
    total_length: float
    frequencies: Mapping[Any, int]

    def __add__(self, other: Any) -> "Statistics":
        terms = {**self.frequencies, **other.frequencies}
        summed = {term: self.frequencies.get(term, 0) + other.frequencies.get(term, 0) for term in terms}
        return Statistics(self.documents + other.documents, self.total_length + other.total_length, summed)

    def __radd__(self, other: Any) -> "Statistics":
        """Lets `sum` start from 0."""
        return self if other == 0 else NotImplemented
