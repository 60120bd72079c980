"""Ranking quality against judgments, by ir-measures, under one or many k1 and b."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from .. import Hits, InvalidArgument, Reader
from ..extras import needs
from .queries import Query
from .runs import batches, repeatable, search_queries, trec_ids

MEASURES = "nDCG@10", "MAP", "Recall@100", "MRR@10"


class GridPoint(NamedTuple):
    k1: float
    b: float
    measures: dict[str, float]


class Evaluation(NamedTuple):
    queries: int  # that are judged, and so were measured
    without_hits: int  # of those; they count as 0
    missing: int  # judged, but not among the queries given
    grid: list[GridPoint]

    @property
    def best(self) -> GridPoint:
        """By the first measure."""
        return max(self.grid, key=lambda point: next(iter(point.measures.values())))


def evaluate(
    reader: Reader,
    queries: Iterable[Query],
    judgments: Mapping[str, Mapping[str, int]],
    *,
    measures: Sequence[str] = MEASURES,
    k: int = 1000,
    k1: float | Sequence[float] | None = None,
    b: float | Sequence[float] | None = None,
    ignore_identical_ids: bool = False,
    **options: Any,
) -> Evaluation:
    """Measures the best `k` hits of each judged query, at each pair of `k1` and `b`.

    The options are `search_many`'s. `ignore_identical_ids` leaves out a hit that has its query's id, as BEIR does.
    """
    with needs("eval"):
        import ir_measures

    parsed = {name: _parse_measure(name) for name in ([measures] if isinstance(measures, str) else measures)}
    points = list(product(_values(k1, reader.settings.k1), _values(b, reader.settings.b)))
    if not parsed or not points:
        raise InvalidArgument("give at least one measure, one k1 and one b")
    totals = {point: {measure: measure.aggregator() for measure in parsed.values()} for point in points}
    grades_of = dict(zip(trec_ids(list(judgments)), judgments.values(), strict=True))
    spelt = (Query(trec_ids([query.id])[0], query.text) for query in queries)
    options = repeatable(options)
    measured, without_hits, depth = 0, set(), k + ignore_identical_ids
    for batch in batches((query for query in spelt if grades_of.get(query.id)), k):
        evaluator = ir_measures.evaluator(set(parsed.values()), {q.id: _grades(grades_of[q.id]) for q in batch})
        measured += len(batch)
        for point, total in totals.items():
            answers = search_queries(reader, batch, depth, k1=point[0], b=point[1], documents=False, **options)
            run = {query.id: _scores(hits, k, query.id if ignore_identical_ids else None) for query, hits in answers}
            without_hits |= {id for id, scores in run.items() if not scores}
            for metric in evaluator.iter_calc({id: scores for id, scores in run.items() if scores}):
                total[metric.measure].add(metric.value)  # which has a 0 for each query that the run lacks
    if not measured:
        example = f", such as {next(iter(judgments))!r:.80}" if judgments else ", of which there are none"
        raise InvalidArgument(f"no query has one of the judged ids{example}; check that the two belong together")
    grid = [
        GridPoint(*point, {name: float(total[measure].result()) for name, measure in parsed.items()})
        for point, total in totals.items()
    ]
    return Evaluation(measured, len(without_hits), sum(map(bool, grades_of.values())) - measured, grid)


def _parse_measure(name: str) -> Any:
    import ir_measures

    known = {known.lower(): known for known in ir_measures.measures.registry}
    kind, at, cutoff = name.partition("@")
    try:
        measure = ir_measures.parse_measure(known.get(kind.lower(), kind) + at + cutoff)
        if all(0 < measure.params.get(key, 1) < 2**31 for key in ("cutoff", "rel")):  # or trec_eval aborts
            ir_measures.evaluator([measure], {"query": {"document": 1}})
            return measure
    except (AssertionError, KeyError, NameError, RuntimeError, TypeError, ValueError):
        pass
    raise InvalidArgument(f"ir-measures cannot compute {name!r:.80}; write one like nDCG@10, MAP, P@5 or R(rel=2)@100")


def _values(given: float | Sequence[float] | None, default: float) -> Iterable[float]:
    return [default] if given is None else given if isinstance(given, Iterable) else [given]


def _grades(grades: Mapping[str, int]) -> dict[str, int]:
    """A negative grade, as for spam, is not relevant either; trec_eval can crash on a query that has only those."""
    return {id: max(grade, 0) for id, grade in zip(trec_ids(list(grades)), grades.values(), strict=True)}


def _scores(hits: Hits, k: int, ignored: str | None) -> dict[str, float]:
    scores = dict(zip(trec_ids(hits.ids), hits.scores, strict=True))
    if ignored is not None and scores.pop(ignored, None) is None and len(scores) > k:
        scores.popitem()
    return scores
