"""Whether two runs or settings differ by more than chance, by a paired test over their queries."""

from collections.abc import Iterator
from math import sqrt
from typing import Any, NamedTuple

from .. import InvalidArgument
from ..frontend.helpers import needs
from .measuring import Figures

TESTS = "t", "randomization"
"""The significance tests that `compare` offers."""
_SAMPLES = 100_000  # With these, a p-value near 0.05 has a standard error of 0.0007.
_SIGNS_PER_BATCH = 1 << 20
_ROUNDING = 1e-12  # Sums of the same fractions in another order differ by less.


class Comparison(NamedTuple):
    """How two sides differ in one measure.

    Attributes:
        first: The first side's mean.
        second: The second side's mean.
        difference: The second less the first.
        interval: The difference's 95% confidence interval, by Student's t.
        p: The two-sided p-value.
        better: How many queries score higher on the second side.
        worse: How many score lower.
        equal: How many score the same.
    """

    first: float
    second: float
    difference: float
    interval: tuple[float, float]
    p: float
    better: int
    worse: int
    equal: int


def compare(first: Figures, second: Figures, *, test: str = "t") -> dict[str, Comparison]:
    """Compare two runs or settings, query by query. A query that only one side has counts as 0 on the other.

    Args:
        first: What `measure_queries` or `measure_run` returned for the baseline.
        second: The same for the other side, with the same measures.
        test: "t" for Student's paired test, or "randomization" for Fisher's. Both are two-sided.

    Returns:
        Each measure's `Comparison`.

    Raises:
        InvalidArgument: The sides have different measures, no query in common, or fewer than two queries.
    """
    for side in first, second:
        if not isinstance(side, Figures):
            raise InvalidArgument(f"give what measure_queries or measure_run returned, not {side!r:.80}")
    if test not in TESTS:
        raise InvalidArgument(f"there is no test {test!r:.80}; use {' or '.join(TESTS)}")
    if first.measures.keys() != second.measures.keys():
        raise InvalidArgument(
            f"one side has {list(first.measures)} and the other {list(second.measures)}; use the same"
        )
    if first.per_query.keys().isdisjoint(second.per_query):
        raise InvalidArgument("the two sides have no query in common; measure both by the same judgments")
    if len(ids := sorted(first.per_query.keys() | second.per_query.keys())) < 2:
        raise InvalidArgument("a paired test needs at least two judged queries")

    def values(side: Figures, measure: str) -> list[float]:
        return [side.per_query[id][measure] if id in side.per_query else 0.0 for id in ids]

    return {name: _paired(values(first, name), values(second, name), test) for name in first.measures}


def _paired(first: list[float], second: list[float], test: str) -> Comparison:
    import numpy as np

    with needs("eval"):
        from scipy.special import stdtr, stdtrit  # scipy.stats takes several times as long to import.

    differences = np.subtract(second, first, dtype=float)
    differences[abs(differences) < _ROUNDING] = 0
    count, mean = len(differences), float(differences.mean())
    error = float(differences.std(ddof=1)) / sqrt(count)
    if test == "randomization":
        p = _randomization(differences[differences != 0])
    else:
        p = 2 * float(stdtr(count - 1, -abs(mean) / error)) if error else float(mean == 0)
    margin = float(stdtrit(count - 1, 0.975)) * error
    better, worse = int((differences > 0).sum()), int((differences < 0).sum())
    means = float(np.mean(first)), float(np.mean(second))
    return Comparison(*means, mean, (mean - margin, mean + margin), p, better, worse, count - better - worse)


def _randomization(differences: Any) -> float:
    """The share of the ways of swapping some queries' sides that give a difference at least as large."""
    total, is_exact = differences.sum(), 2 ** len(differences) <= _SAMPLES
    least = abs(total) - _ROUNDING * abs(differences).sum()
    swaps = _every_swap(len(differences)) if is_exact else _random_swaps(len(differences))
    as_large = sum(int((abs(total - 2 * (swapped @ differences)) >= least).sum()) for swapped in swaps)
    # A sample leaves out the arrangement that was observed, which is always as large as itself.
    return float(as_large / 2 ** len(differences) if is_exact else (as_large + 1) / (_SAMPLES + 1))


def _every_swap(queries: int) -> Iterator[Any]:
    import numpy as np

    yield np.arange(2**queries)[:, None] >> np.arange(queries) & 1


def _random_swaps(queries: int) -> Iterator[Any]:
    """The seed is fixed, so that the same figures always give the same p-value."""
    import numpy as np

    random, size = np.random.default_rng(0), max(1, _SIGNS_PER_BATCH // queries)
    for start in range(0, _SAMPLES, size):
        yield random.integers(2, size=(min(size, _SAMPLES - start), queries), dtype=bool)
