"""How well a matcher does on labelled paragraphs."""

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from .. import InvalidArgument
from .labels import Labelled, require_labelled
from .matcher import Match, Matcher

_RESAMPLES = 1000


class Outcome(NamedTuple):
    """How one paragraph was matched.

    Attributes:
        precision: Its average precision at 3.
        recall: The share of its papers that were among the candidates.
        markers: How many of its markers have a label, if it has two or more. A lone one is no test of assignment.
        assigned: How many of those got the right paper.
        in_order: How many would have, had the best papers been given to the markers in order.
    """

    precision: float
    recall: float
    markers: int
    assigned: int
    in_order: int


class Evaluation(NamedTuple):
    """What `evaluate` measured.

    Attributes:
        paragraphs: How many paragraphs were matched.
        map3: Their mean average precision at 3.
        interval: Its 95% confidence interval, by resampling the paragraphs.
        candidate_recall: The mean share of a paragraph's papers that were among its candidates.
        marker_accuracy: The share of the labelled markers that got the right paper, or None if there are none.
        in_order_accuracy: The same, had the best papers been given to the markers in order.
        milliseconds: The time for one paragraph, on average.
        outcomes: The figures of each paragraph.
    """

    paragraphs: int
    map3: float
    interval: tuple[float, float]
    candidate_recall: float
    marker_accuracy: float | None
    in_order_accuracy: float | None
    milliseconds: float
    outcomes: list[Outcome]


def evaluate(matcher: Matcher, labelled: Sequence[Labelled], *, progress: bool = False) -> Evaluation:
    """Measure how well a matcher finds the papers that paragraphs cite.

    Args:
        matcher: It is given the paragraphs' text, and nothing else.
        labelled: The paragraphs, as `read_labelled` gives them. Those that cite no paper are left out.
        progress: Whether to show a progress bar.

    Returns:
        The figures, over all paragraphs and for each.

    Raises:
        InvalidArgument: `labelled` is not a list of `Labelled`, or none of them cites a paper.
    """
    if not (labelled := [each for each in require_labelled(labelled) if each.papers]):
        raise InvalidArgument("there is nothing to measure: no paragraph has a cited paper")
    matcher.match("[1] [2]")  # so that first imports are not timed
    started = time.perf_counter()
    matches = matcher.match_many(paragraph.text for paragraph in labelled)
    shown = tqdm(matches, "Matching", len(labelled), leave=False, unit=" paragraphs", disable=not progress)
    outcomes = list(map(judge, shown, labelled))
    milliseconds = 1000 * (time.perf_counter() - started) / len(labelled)
    precision, recall, markers, assigned, in_order = np.array(outcomes).T
    return Evaluation(
        paragraphs=len(labelled),
        map3=float(precision.mean()),
        interval=bootstrap(list(precision)),
        candidate_recall=float(recall.mean()),
        marker_accuracy=float(assigned.sum() / markers.sum()) if markers.any() else None,
        in_order_accuracy=float(in_order.sum() / markers.sum()) if markers.any() else None,
        milliseconds=milliseconds,
        outcomes=outcomes,
    )


def judge(match: Match, truth: Labelled) -> Outcome:
    known = {name: id for name, id in truth.markers.items() if name in match.markers and len(match.markers) > 1}
    return Outcome(
        precision=average_precision([paper.id for paper in match.papers], truth.papers),
        recall=len(set(match.candidates) & set(truth.papers)) / len(truth.papers),
        markers=len(known),
        assigned=sum(paper is not None and known.get(name) == paper.id for name, paper in match.markers.items()),
        in_order=sum(known.get(name) == id for name, id in zip(match.markers, match.candidates, strict=False)),
    )


def average_precision(ranked: Sequence[str], relevant: Collection[str]) -> float:
    """At 3: the precisions at the relevant ranks, summed and divided by the most there could be."""
    ranks = [rank for rank, id in enumerate(ranked[:3], 1) if id in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / min(3, len(relevant))


def bootstrap(values: Sequence[float]) -> tuple[float, float]:
    """A 95% interval for the mean."""
    generator, sample = np.random.default_rng(0), np.array(values)
    means = [generator.choice(sample, len(sample)).mean() for _ in range(_RESAMPLES)]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)
