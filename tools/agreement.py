"""Checks that the engines answer the same question, made before any of them is timed."""

import math
from collections.abc import Sequence

from tools.engines.base import Ranking

# bm25s sums in float32, so its own error on a long query is a few parts in a million.
TOLERANCE = 1e-5
# Lucene and tantivy round lengths, tantivy fixes k1, PISA has its own idf, and each breaks ties its own way.
LEAST_OVERLAP = 0.7


class Disagreement(Exception):
    """An engine's hits differ from the reference's, so its time would mean nothing."""


def check_exact(label: str, rankings: Sequence[Ranking], reference: Sequence[Ranking]) -> None:
    """The same score at every rank and for every document. Only a tie for last place may differ in ids."""
    for number, (ranking, expected) in enumerate(zip(rankings, reference, strict=True), 1):
        where = f"{label}, query {number}"
        if not len(ranking) == len(dict(ranking)) == len(expected):
            raise Disagreement(f"{where}: {len(dict(ranking))} distinct hits, expected {len(expected)}")
        score_of = dict(expected)
        for rank, ((row, score), (_, score_at_rank)) in enumerate(zip(ranking, expected, strict=True), 1):
            for wanted in (score_at_rank, score_of.get(row, expected[-1][1])):
                if not math.isclose(score, wanted, rel_tol=TOLERANCE):
                    raise Disagreement(f"{where}, rank {rank}: id {row} scores {score}, expected {wanted}")


def check_similar(label: str, rankings: Sequence[Ranking], reference: Sequence[Ranking]) -> float:
    """Return the share of the reference's hits that were found, which must be most of them."""
    found = sum(
        len(dict(ranking).keys() & dict(expected).keys()) for ranking, expected in zip(rankings, reference, strict=True)
    )
    overlap = found / expected_hits if (expected_hits := sum(map(len, reference))) else 1.0
    if overlap < LEAST_OVERLAP:
        raise Disagreement(f"{label}: only {overlap:.0%} of the expected hits")
    return overlap


def check_counts(label: str, counts: Sequence[int], reference: Sequence[int]) -> None:
    for number, (count, expected) in enumerate(zip(counts, reference, strict=True), 1):
        if count != expected:
            raise Disagreement(f"{label}, query {number}: {count:,} hits, expected {expected:,}")
