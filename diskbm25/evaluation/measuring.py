"""Ranking quality against judgments, by ir-measures, under one or many k1 and b."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import isfinite
from typing import Any, NamedTuple

from .. import Hits, InvalidArgument, Reader
from ..testsets.pairing import Pairing
from ..testsets.queries import Query
from .measures import Measure
from .runs import batches, reusable, search_queries, trec_ids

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
    parsed = [Measure(name) for name in dict.fromkeys([measures] if isinstance(measures, str) else measures)]
    points = list(product(_values(k1, reader.settings.k1), _values(b, reader.settings.b)))
    if not parsed or not points:
        raise InvalidArgument("give at least one measure, one k1 and one b")
    totals = {point: {measure: measure.aggregator() for measure in parsed} for point in points}
    grades_of = dict(zip(trec_ids(list(judgments)), judgments.values(), strict=True))
    pairing = Pairing(id for id, grades in grades_of.items() if grades)
    spelt = (query._replace(id=trec_ids([query.id])[0]) for query in queries)
    options = reusable(options)
    measured, without_hits, depth = 0, set(), k + ignore_identical_ids
    for batch in batches(filter(pairing.is_judged, spelt), k):
        grades = [_grades(grades_of[query.id]) for query in batch]
        measured += len(batch)
        for point, total in totals.items():
            answers = search_queries(reader, batch, depth, k1=point[0], b=point[1], documents=False, **options)
            run = [_scores(hits, k, query.id if ignore_identical_ids else None) for query, hits in answers]
            without_hits |= {query.id for query, scores in zip(batch, run, strict=True) if not scores}
            for measure, aggregator in total.items():
                for value in measure.values(grades, run):
                    aggregator.add(value)
    pairing.require_fit()
    if not measured:
        example = f", such as {next(iter(judgments))!r:.80}" if judgments else ", of which there are none"
        raise InvalidArgument(f"no query has one of the judged ids{example}; check that the two belong together")
    grid = [
        GridPoint(*point, {measure.name: _figure(measure, aggregator) for measure, aggregator in total.items()})
        for point, total in totals.items()
    ]
    return Evaluation(measured, len(without_hits), len(pairing.missing), grid)


def _figure(measure: Measure, aggregator: Any) -> float:
    if not isfinite(figure := float(aggregator.result())):
        raise InvalidArgument(f"{measure.name!r:.80} is not defined for these hits and judgments; choose another")
    return figure


def _values(given: float | Sequence[float] | None, default: float) -> Iterable[float]:
    return [default] if given is None else given if isinstance(given, Iterable) else [given]


def _grades(grades: Mapping[str, int]) -> dict[str, int]:
    return dict(zip(trec_ids(list(grades)), grades.values(), strict=True))


def _scores(hits: Hits, k: int, ignored: str | None) -> dict[str, float]:
    scores = dict(zip(trec_ids(hits.ids), hits.scores, strict=True))
    if ignored is not None and scores.pop(ignored, None) is None and len(scores) > k:
        scores.popitem()
    return scores
