"""A request, compiled for one index's settings, and run on the kernel for any number of queries."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from .. import limits
from ..analysis import Match, Tokens
from ..errors import Error, InvalidArgument
from ..kernel.ranking.query import Query as KernelQuery
from ..query.clauses import Phrase
from ..query.request import Expanded, Request, is_literal, sets_formula
from ..query.statistics import Statistics  # The first release's pickles look for it here.
from ..query.terms import LonePhrase, Query, Weights, has_pairs, is_bag, query_terms
from ..schema.ids import encode_ids
from ..schema.schema import Schema
from ..schema.settings import Settings
from ..scoring import Formula, formula
from ..storage.segment import View
from . import lookup
from .collectors import Collector, Result
from .hits import Hits
from .running import run

if TYPE_CHECKING:  # A process that asks only plain queries never loads what trees need.
    from ..schema.filters import HasFilter
    from .trees import Analysed, TreePlan

    Prepared = Weights | Analysed


class SettingsChanged(Error):
    """The index was reindexed after a call had analysed its query. The reader then starts the call over."""


class Plan:
    """A bag of terms goes straight to MaxScore, and any other query becomes a tree."""

    def __init__(self, schema: Schema, request: Request, default: Plan | None = None) -> None:
        """`default` is the schema's plan for a search with no options, which saves working out what they share."""
        settings, analyzer = schema.settings, schema.analyzer
        self.schema, self.statistics, self._request = schema, request.statistics, request
        self.formula: Formula = (
            default.formula if default and not sets_formula(request) else formula_for(settings, request)
        )
        self._ids = None if request.ids is None else encode_ids(request.ids)
        self._where = schema.predicate(request.where)
        self._excluded = {} if request.exclude is None else query_terms(analyzer, request.exclude)
        self._least_terms = {"any": 1, "all": None}[request.match] if isinstance(request.match, str) else request.match
        literal = is_literal(request)
        self._is_plain = literal and not (request.exclude and has_pairs(analyzer, request.exclude))
        self._takes_lone_phrase = settings.positions and literal and request.match == "any"
        self._takes_lone_phrase &= request.exclude is None and request.statistics is None
        self._trees: TreePlan | None = None

    @property
    def trees(self) -> TreePlan:
        if self._trees is None:
            from .trees import TreePlan

            self._trees = TreePlan(self.schema, self._request, self.formula)
        return self._trees

    def with_options(self, request: Request | None) -> Plan:
        """Gives the plan for a request. It is called on the default plan, whose formula it can share."""
        return self if request is None else Plan(self.schema, request, self)

    def require_current(self, view: View) -> None:
        if view.settings is not self.schema.settings:
            raise SettingsChanged

    def prepare(self, query: Query, has_filter: HasFilter) -> Prepared:
        """Analyses a query, which may run the application's code, and so comes before the read."""
        if self._is_plain and (type(query) is str or is_bag(query)):
            terms = query_terms(self.schema.analyzer, query)
            if self._least_terms == 1 or not has_pairs(self.schema.analyzer, query):
                return terms
        if type(query) is Expanded:
            from .feedback import prepare_expanded

            return prepare_expanded(self, query, has_filter, needs_one_word=self._least_terms == 1)
        return self.trees.analyse(query, has_filter)

    def prepare_to_collect(self, query: Query, has_filter: HasFilter) -> Prepared | LonePhrase:
        """Prepares as `prepare` does, but builds no tree for a lone phrase, since that takes longer than its search."""
        if type(query) is Phrase and self._takes_lone_phrase:
            text, slop = query._arguments
            if type(text) in (str, Tokens) and len(text) <= limits.PHRASE_WORDS:
                terms = self.schema.analyzer.phrase_terms(text) if type(text) is str else list(text)
                if 1 < len(terms) <= limits.PHRASE_WORDS:
                    return LonePhrase(terms, slop)
        return self.prepare(query, has_filter)

    def collect(self, view: View, queries: list[Prepared | LonePhrase], collector: Collector[Result]) -> list[Result]:
        self.require_current(view)
        within = None if self._ids is None else _numbers(view, self._ids)
        batch = []
        for prepared in queries:
            batch.append(query := self._compile(view, prepared, within))
            collector.attach(query, view, self.schema)
        run(batch)
        return [collector.result(view, query) for query in batch]

    def score(self, view: View, query: Prepared) -> tuple[dict[str, float], float]:
        """The scores of those of the request's ids that have a leaf of the query, and the score of any other."""
        if not isinstance(query, dict):
            from .trees import scoring_only

            query = query._replace(root=scoring_only(query.root))
        return self.scores_of(view, self._compile(view, query, None))

    def scores_of(self, view: View, query: KernelQuery) -> tuple[dict[str, float], float]:
        query.narrow(None, 1, _numbers(view, self._ids or []))
        query.keep_best(len(self._ids or ()) + 1, 0)
        run([query])
        hits = Hits(*query.hits(), None)
        return dict(zip(hits.ids, hits.scores, strict=True)), query.constant

    def gather(self, view: View, query: Prepared) -> Statistics:
        """This index's share of what the query's scores depend on."""
        return lookup.statistics(view, query) if isinstance(query, dict) else self.trees.statistics(view, query)

    def marker(self, view: View, query: Prepared) -> Callable[[str], Iterable[Match]]:
        """What finds the query's matches in a text. It may run the application's code, so call it after the read."""
        if isinstance(query, dict):
            return partial(self.schema.analyzer.matches, terms=query)
        return self.trees.marker(view, query.root)

    def _compile(self, view: View, prepared: Prepared | LonePhrase, within: list[bytes] | None) -> KernelQuery:
        if isinstance(prepared, LonePhrase):
            query = KernelQuery.of_phrase(view.kernels, *prepared, view.settings.fields.values())
            query.rank(self.formula, view.documents, view.total_length, None)
            query.narrow(self._where, 1, within)
            return query
        if not isinstance(prepared, dict):
            root, where = (
                self.trees.split_filters(prepared.root) if self._where is None else (prepared.root, self._where)
            )
            query = self.trees.compile(view, root).query
            query.narrow(where, 1, within)
            return query
        query = KernelQuery(view.kernels, prepared, self._excluded)
        if self.statistics is None:
            query.rank(self.formula, view.documents, view.total_length, None)
        else:
            query.rank(self.formula, *_supplied(self.statistics, prepared))
        query.narrow(self._where, self._least_terms or len(prepared), within)
        return query


def formula_for(settings: Settings, request: Request) -> Formula:
    k1, b = settings.k1 if request.k1 is None else request.k1, settings.b if request.b is None else request.b
    return formula(request.variant, k1, b, request.delta)


def _supplied(statistics: Statistics, terms: Weights) -> tuple[int, float, list[int]]:
    documents, total_length, frequencies = statistics
    if total_length < 0 or not all(0 <= frequencies.get(term, -1) <= documents for term in terms):
        raise InvalidArgument("the statistics do not fit this query; take them from statistics(query)")
    return documents, total_length, [frequencies[term] for term in terms]


def _numbers(view: View, ids: list[bytes]) -> list[bytes]:
    """Gives, for each segment, the sorted numbers of the live documents that have these ids."""
    numbers: list[set[int]] = [set() for _ in view.segments]
    for place in map(view.finder(), ids):
        if place is not None:
            numbers[place[0]].add(place[1])
    return [array("I", sorted(found)).tobytes() for found in numbers]
