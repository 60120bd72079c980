"""A request, compiled for one index's settings, and run on the kernel for any number of queries."""

from array import array

from .. import tuning
from ..errors import Error, InvalidArgument
from ..kernel.ranking.maxscore import Searcher
from ..kernel.ranking.query import Query as KernelQuery
from ..query.request import Request
from ..query.statistics import Statistics  # The first release had it here, and its pickles say so.
from ..query.terms import Weights, query_terms
from ..schema.ids import encode_ids
from ..schema.schema import Schema
from ..scoring import formula
from ..storage.segment import View
from .collectors import Collector, Result, TopK
from .hits import Hits

_idle: list[Searcher] = []  # There are as many as searches have ever run at once.
_IDLE_BYTES = 2 << 20  # A searcher that an unusual query has grown past this is not kept.


class SettingsChanged(Error):
    """The index was reindexed after a call had analysed its query. The reader then starts the call over."""


class Plan:
    def __init__(self, schema: Schema, request: Request) -> None:
        settings = schema.settings
        k1, b = settings.k1 if request.k1 is None else request.k1, settings.b if request.b is None else request.b
        self.schema, self.statistics = schema, request.statistics
        self.formula = formula(request.variant, k1, b, request.delta)
        self._ids = None if request.ids is None else encode_ids(request.ids)
        self._where = schema.predicate(request.where)
        self._excluded = {} if request.exclude is None else query_terms(schema.analyzer, request.exclude)
        self._least_terms = {"any": 1, "all": None}[request.match] if isinstance(request.match, str) else request.match

    def require_current(self, view: View) -> None:
        if view.settings is not self.schema.settings:
            raise SettingsChanged

    def collect(self, view: View, queries: list[Weights], collector: Collector[Result]) -> list[Result]:
        return [collector.result(view, query) for query in self._run(view, queries, collector)]

    def score(self, view: View, terms: Weights) -> tuple[dict[str, float], float]:
        """The scores of those of the request's ids that match, and the score of any that does not."""
        [query] = self._run(view, [terms], TopK(len(self._ids or ()) + 1))
        hits = Hits(*query.hits(), None)
        return dict(zip(hits.ids, hits.scores, strict=True)), query.constant

    def _run(self, view: View, queries: list[Weights], collector: Collector[Result]) -> list[KernelQuery]:
        within = None if self._ids is None else _numbers(view, self._ids)
        batch = []
        for terms in queries:
            query = KernelQuery(view.kernels, terms, self._excluded)
            if self.statistics is None:
                query.rank(self.formula, view.documents, view.total_length, None)
            else:
                query.rank(self.formula, *_supplied(self.statistics, terms))
            query.narrow(self._where, self._least_terms or len(terms), within)
            collector.attach(query)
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
