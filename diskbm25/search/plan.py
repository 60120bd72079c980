"""A search's options, checked once, and run on the kernel for any number of queries."""

import operator
from array import array
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypedDict

from .. import limits, tuning
from ..analysis import Analyzer, Text
from ..errors import InvalidArgument
from ..filters import Where, compile_where
from ..ids import Id, encode_ids
from ..kernel.ranking.maxscore import Searcher
from ..kernel.ranking.query import Query as KernelQuery
from ..scoring import formula
from ..settings import Settings
from ..storage.segment import View
from .hits import Hits
from .terms import Weights, query_terms


class Statistics(NamedTuple):
    """What a query's scores depend on beyond each document. Those of disjoint indexes add up with `+`."""

    documents: int
    total_length: int
    frequencies: Mapping[str, int]  # how many documents have each of the query's terms

    def __add__(self, other: Any) -> "Statistics":
        terms = {**self.frequencies, **other.frequencies}
        summed = {term: self.frequencies.get(term, 0) + other.frequencies.get(term, 0) for term in terms}
        return Statistics(self.documents + other.documents, self.total_length + other.total_length, summed)

    def __radd__(self, other: Any) -> "Statistics":
        """For `sum`."""
        return self if other == 0 else NotImplemented


class Ranking(TypedDict, total=False):
    variant: str
    k1: float | None
    b: float | None
    delta: float
    statistics: Statistics | None


class Narrowing(TypedDict, total=False):
    where: Where | None
    ids: Iterable[Id] | None
    match: str | int
    exclude: Text | None


class Options(Ranking, Narrowing, total=False):
    pass


_idle: list[Searcher] = []  # as many as searches have ever run at once
_IDLE_BYTES = 2 << 20  # A searcher that an unusual query has grown past this is not kept.


def whole_number(name: str, value: int, least: int = 0) -> int:
    if type(value) is int and least <= value <= limits.DOCUMENTS:
        return value
    if not hasattr(value, "__index__") or value < least:
        raise InvalidArgument(f"{name} must be a whole number, {least} or more, not {value!r:.80}")
    return min(operator.index(value), limits.DOCUMENTS)


class Plan:
    def __init__(
        self,
        settings: Settings,
        analyzer: Analyzer,
        *,
        where: Where | None = None,
        ids: Iterable[Id] | None = None,
        match: str | int = "any",
        exclude: Text | None = None,
        variant: str = "bm25",
        k1: float | None = None,
        b: float | None = None,
        delta: float = 0.5,
        statistics: Statistics | None = None,
    ) -> None:
        self.formula = formula(variant, settings.k1 if k1 is None else k1, settings.b if b is None else b, delta)
        self.ids = None if ids is None else encode_ids(ids)
        if statistics is not None and not isinstance(statistics, Statistics):
            raise InvalidArgument(f"statistics must come from statistics(query), not {statistics!r:.80}")
        self.statistics = statistics
        self._where = None if where is None or where == {} else compile_where(settings.filters, where)
        self._excluded = {} if exclude is None else query_terms(analyzer, exclude)
        if isinstance(match, str) and match not in ("any", "all"):
            raise InvalidArgument(f'match must be "any", "all" or a least number of terms, not {match!r:.80}')
        self._least_terms = (
            {"any": 1, "all": None}[match] if isinstance(match, str) else whole_number("match", match, 1)
        )

    def search(self, view: View, queries: list[Weights], k: int, offset: int, documents: bool) -> list[Hits]:
        if k == 0:
            return [Hits(b"", b"", None) for _ in queries]
        batch = self._run(view, queries, k, offset)
        return [Hits(*query.hits(), _documents(view, query) if documents else None) for query in batch]

    def count(self, view: View, terms: Weights) -> int:
        return self._run(view, [terms], 0, 0)[0].matches

    def score(self, view: View, terms: Weights) -> tuple[dict[str, float], float]:
        """The scores of those of `ids` that match, and the score of any that does not."""
        [query] = self._run(view, [terms], len(self.ids or ()) + 1, 0)
        hits = Hits(*query.hits(), None)
        return dict(zip(hits.ids, hits.scores, strict=True)), query.constant

    def _run(self, view: View, queries: list[Weights], k: int, offset: int) -> list[KernelQuery]:
        within = None if self.ids is None else _numbers(view, self.ids)
        batch = []
        for terms in queries:
            query = KernelQuery(view.kernels, terms, self._excluded)
            if self.statistics is None:
                query.rank(self.formula, view.documents, view.total_length, None, k, offset)
            else:
                query.rank(self.formula, *_supplied(self.statistics, terms), k, offset)
            query.narrow(self._where, self._least_terms or len(terms), within)
            batch.append(query)
        try:
            searcher = _idle.pop()
        except IndexError:
            searcher = Searcher()
        searcher.run(batch, tuning.window_documents)
        if searcher.memory <= _IDLE_BYTES:
            _idle.append(searcher)
        return batch


def _supplied(statistics: Statistics, terms: Weights) -> tuple[int, int, list[int]]:
    documents, total_length, frequencies = statistics
    if total_length < 0 or not all(0 <= frequencies.get(term, -1) <= documents for term in terms):
        raise InvalidArgument("the statistics do not fit this query; take them from statistics(query)")
    return documents, total_length, [frequencies[term] for term in terms]


def _numbers(view: View, ids: list[bytes]) -> list[bytes]:
    numbers: list[set[int]] = [set() for _ in view.segments]
    for place in map(view.finder(), ids):
        if place is not None:
            numbers[place[0]].add(place[1])
    return [array("I", sorted(found)).tobytes() for found in numbers]


def _documents(view: View, query: KernelQuery) -> list[dict[str, Any]] | None:
    readers = [segment.documents for segment in view.segments if segment.documents is not None]
    return [readers[position].get(number) for position, number in query.places()] if readers else None
