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
    """Of one paragraph."""

    precision: float  # its average precision at 3
    recall: float  # the share of its papers that were among the candidates
    markers: int  # that have a label, if it has two or more markers; a lone marker is no test of assignment
    assigned: int  # how many of those got the right paper
    in_order: int  # how many would have, had the paragraph's best papers been handed out in order


class Evaluation(NamedTuple):
    paragraphs: int
    map3: float
    interval: tuple[float, float]  # of MAP@3: 95%, by resampling the paragraphs
    candidate_recall: float
    marker_accuracy: float | None
    in_order_accuracy: float | None
    milliseconds: float  # a paragraph
    outcomes: list[Outcome]


def evaluate(matcher: Matcher, labelled: Sequence[Labelled], *, progress: bool = False) -> Evaluation:
    """The matcher is given the paragraphs' text, and nothing else. Those that cite no paper are left out.

    Raises `InvalidArgument` if `labelled` is not a list of `Labelled`, or none of them cites a paper.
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
