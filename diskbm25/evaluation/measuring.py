"""Ranking quality against judgments, by ir-measures: of a run, or of an index under one or many k1 and b."""

from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from itertools import product
from math import isfinite
from typing import Any, NamedTuple, TypeVar

from .. import Hits, InvalidArgument, Reader
from ..frontend.helpers import whole_number
from ..testsets.pairing import Pairing
from ..testsets.queries import Query, TopicQuery
from .inputs import Queries, as_judgments, as_queries, as_run, require_reader
from .measures import Measure
from .runs import batches, reusable, search_queries, trec_ids

MEASURES = "nDCG@10", "MAP", "Recall@100", "MRR@10"
"""The measures that are computed by default."""
# A run that lacks more judged queries than this, and has just as many others, has probably been renumbered.
_UNANSWERED_BY_CHANCE = 9
_Value = TypeVar("_Value")


class GridPoint(NamedTuple):
    """The `measures`, by name, at one pair of `k1` and `b`."""

    k1: float
    b: float
    measures: dict[str, float]


class Evaluation(NamedTuple):
    """What `evaluate` measured.

    Attributes:
        queries: How many of the queries are judged, and so were measured.
        without_hits: How many of those had no hits. They count as 0.
        missing: How many judged queries were not among those given.
        grid: The measures at each pair of k1 and b.
    """

    queries: int
    without_hits: int
    missing: int
    grid: list[GridPoint]

    @property
    def best(self) -> GridPoint:
        """The point of the grid at which the first measure is highest."""
        return max(self.grid, key=lambda point: next(iter(point.measures.values())))


class Figures(NamedTuple):
    """What one run or setting scores.

    Attributes:
        measures: Each measure's value over all the queries.
        per_query: The values by query's id, and then by measure.
        without_hits: How many queries had no hits. They count as 0.
        missing: How many judged queries were not among those given. They are left out.
    """

    measures: dict[str, float]
    per_query: dict[str, dict[str, float]]
    without_hits: int
    missing: int


def evaluate(
    reader: Reader,
    queries: Queries,
    judgments: Mapping[str, Mapping[str, int]],
    *,
    measures: Sequence[str] = MEASURES,
    k: int = 1000,
    k1: float | Sequence[float] | None = None,
    b: float | Sequence[float] | None = None,
    ignore_identical_ids: bool = False,
    **options: Any,
) -> Evaluation:
    """Measure the best `k` hits of each judged query, at each pair of `k1` and `b`.

    Args:
        reader: An open index, a snapshot or shards.
        queries: What `read_queries` gives, pairs of an id and a text, or a mapping from ids to texts.
        judgments: For each query's id, its documents' ids with their grades.
        measures: Their names in ir-measures.
        k: How many hits of each query to measure.
        k1: One value or several. The default is the index's own.
        b: Likewise.
        ignore_identical_ids: Leave out a hit that has its query's id, as BEIR does.
        **options: Those of `Reader.search_many`.

    Returns:
        The measures at each pair.

    Raises:
        InvalidArgument: An argument is wrong, or the queries' ids do not fit the judgments.
        MissingExtra: The `eval` extra is not installed.
    """
    require_reader(reader)
    points = list(product(_values(k1, reader.settings.k1), _values(b, reader.settings.b)))
    if not points:
        raise InvalidArgument("give at least one k1 and one b")
    tallies = {point: _Tally(measures, keeps_queries=False) for point in points}
    missing = _search(reader, queries, judgments, tallies, k, ignore_identical_ids, options)
    grid = [GridPoint(*point, tally.figures(missing).measures) for point, tally in tallies.items()]
    without_hits = set().union(*(tally.without_hits for tally in tallies.values()))
    return Evaluation(tallies[points[0]].queries, len(without_hits), missing, grid)


def measure_queries(
    reader: Reader,
    queries: Queries,
    judgments: Mapping[str, Mapping[str, int]],
    *,
    measures: Sequence[str] = MEASURES,
    k: int = 1000,
    k1: float | None = None,
    b: float | None = None,
    ignore_identical_ids: bool = False,
    **options: Any,
) -> Figures:
    """Measure one setting, and return `Figures` that keep each query's values, for `compare`.

    `reader`, `queries`, `judgments`, `measures`, `k`, `ignore_identical_ids`, `options` and the errors are those of
    `evaluate`. `k1` and `b` take one value each.
    """
    require_reader(reader)
    if isinstance(k1, Iterable) or isinstance(b, Iterable):
        raise InvalidArgument("give one k1 and one b; `evaluate` measures a grid")
    tally = _Tally(measures)
    return tally.figures(_search(reader, queries, judgments, {(k1, b): tally}, k, ignore_identical_ids, options))


def measure_run(
    run: Mapping[str, Mapping[str, float]],
    judgments: Mapping[str, Mapping[str, int]],
    *,
    measures: Sequence[str] = MEASURES,
    k: int = 1000,
    ignore_identical_ids: bool = False,
    queries: Queries | None = None,
) -> Figures:
    """Measure the best `k` hits of each judged query in a run. A query that the run lacks counts as 0.

    Args:
        run: For each query's id, its hits' ids with their scores, as `read_run` gives them.
        judgments: For each query's id, its documents' ids with their grades.
        measures: Their names in ir-measures.
        k: How many hits of each query to measure.
        ignore_identical_ids: Leave out a hit that has its query's id, as BEIR does.
        queries: Measure only these of the judged queries.

    Returns:
        The run's figures, over all queries and for each.

    Raises:
        InvalidArgument: An argument is wrong, or the run's ids of queries do not fit the judgments.
        MissingExtra: The `eval` extra is not installed.
    """
    tally, k = _Tally(measures), whole_number("k", k, 0)
    hits_of, grades_of = _respelt(as_run(run)), _judged(judgments)
    answered = Pairing(grades_of, unanswered=_UNANSWERED_BY_CHANCE)
    _require_fit(answered, grades_of, sum(answered.is_judged(Query(id, "")) for id in hits_of))
    ids = list(grades_of)
    if queries is not None:
        asked = Pairing(grades_of)
        ids = [query.id for query in _among(queries, grades_of, asked)]
        _require_fit(asked, grades_of, len(ids))
    for batch in batches((Query(id, "") for id in ids), k):
        hits = [_best(hits_of.get(query.id, {}), k, query.id if ignore_identical_ids else None) for query in batch]
        tally.add(batch, [_respelt(grades_of[query.id]) for query in batch], hits)
    return tally.figures(len(grades_of) - len(ids))


class _Tally:
    """The figures of one run or setting, which grow by a batch of queries at a time."""

    def __init__(self, names: Sequence[str], *, keeps_queries: bool = True) -> None:
        listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        measures = {measure.name: measure for measure in map(Measure, listed)}
        if not measures:
            raise InvalidArgument("give at least one measure")
        self._totals = {measure: measure.aggregator() for measure in measures.values()}
        self._keeps_queries = keeps_queries
        self._per_query: dict[str, dict[str, float]] = {}
        self.queries = 0
        self.without_hits: set[str] = set()

    def add(self, batch: list[Query], grades: list[dict[str, int]], run: list[dict[str, float]]) -> None:
        self.queries += len(batch)
        self.without_hits |= {query.id for query, scores in zip(batch, run, strict=True) if not scores}
        for measure, total in self._totals.items():
            for query, value in zip(batch, measure.values(grades, run), strict=True):
                total.add(value)
                if self._keeps_queries:
                    self._per_query.setdefault(query.id, {})[measure.name] = value

    def figures(self, missing: int) -> Figures:
        if self._keeps_queries and len(self._per_query) < self.queries:
            raise InvalidArgument("two of the queries have the same id; give each its own")
        overall = {measure.name: _figure(measure, total) for measure, total in self._totals.items()}
        return Figures(overall, self._per_query, len(self.without_hits), missing)


def _search(
    reader: Reader,
    queries: Queries,
    judgments: Mapping[str, Mapping[str, int]],
    tallies: Mapping[Any, _Tally],
    k: int,
    ignore_identical_ids: bool,
    options: dict[str, Any],
) -> int:
    """Adds the judged queries to the tally of each (k1, b), and returns how many of them were not given."""
    grades_of = _judged(judgments)
    pairing, options = Pairing(grades_of), reusable(options)
    measured, depth = 0, whole_number("k", k, 0) + ignore_identical_ids
    for batch in batches(_among(queries, grades_of, pairing), k):
        grades = [_respelt(grades_of[query.id]) for query in batch]
        measured += len(batch)
        for (k1, b), tally in tallies.items():
            answers = search_queries(reader, batch, depth, k1=k1, b=b, documents=False, **options)
            run = [_scores(hits, k, query.id if ignore_identical_ids else None) for query, hits in answers]
            tally.add(batch, grades, run)
    _require_fit(pairing, grades_of, measured)
    return len(pairing.missing)


def _judged(judgments: object) -> dict[str, dict[str, int]]:
    return {id: grades for id, grades in _respelt(as_judgments(judgments)).items() if grades}


def _among(queries: Queries, judged: Mapping[str, object], pairing: Pairing) -> Iterable[Query]:
    """The judged queries, with their ids as the judgments spell them."""
    for query in as_queries(queries):
        [id] = trec_ids([query.id])
        if id not in judged and isinstance(query, TopicQuery) and query.record["number"] in judged:
            id = query.record["number"]  # These judgments keep the topic's prefix or zeros.
        if pairing.is_judged(query := query._replace(id=id) if isinstance(query, Query) else Query(id, query.text)):
            yield query


def _require_fit(pairing: Pairing, judged: Mapping[str, object], measured: int) -> None:
    pairing.require_fit()
    if not measured:
        example = f", such as {next(iter(judged))!r:.80}" if judged else ", of which there are none"
        raise InvalidArgument(f"no query has one of the judged ids{example}; check that the two belong together")


def _figure(measure: Measure, aggregator: Any) -> float:
    if not isfinite(figure := float(aggregator.result())):
        raise InvalidArgument(f"{measure.name!r:.80} is not defined for these hits and judgments; choose another")
    return figure


def _values(given: float | Sequence[float] | None, default: float) -> Iterable[float]:
    return [default] if given is None else given if isinstance(given, Iterable) else [given]


def _respelt(by_id: Mapping[str, _Value]) -> dict[str, _Value]:
    return dict(zip(trec_ids(list(by_id)), by_id.values(), strict=True))


def _best(scores: Mapping[str, float], k: int, ignored: str | None) -> dict[str, float]:
    """Gives the best `k` of a query's hits. Of equal scores the greatest id comes first, as in trec_eval."""
    ranked = nlargest(k, ((score, id) for id, score in _respelt(scores).items() if id != ignored))
    return {id: score for score, id in ranked}


def _scores(hits: Hits, k: int, ignored: str | None) -> dict[str, float]:
    scores = dict(zip(trec_ids(hits.ids), hits.scores, strict=True))
    if ignored is not None and scores.pop(ignored, None) is None and len(scores) > k:
        scores.popitem()
    return scores
