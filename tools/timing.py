"""The timing loop. A shared machine's speed drifts, so contenders take turns and each keeps its best."""

import gc
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

ROUNDS = 5
LEAST_SECONDS = 8  # A neighbour can slow the machine for seconds on end, which is longer than five short rounds take.

Name = TypeVar("Name")
Sample = TypeVar("Sample")


def interleave(
    trials: Mapping[Name, Callable[[], Sample]], rounds: int = ROUNDS, lasting: float = LEAST_SECONDS
) -> dict[Name, list[Sample]]:
    """Run every trial once a round, for at least so many rounds and seconds, and return what each returned."""
    until = time.monotonic() + lasting
    samples: dict[Name, list[Sample]] = {name: [] for name in trials}
    while rounds > 0 or time.monotonic() < until:
        rounds -= 1
        for name, trial in trials.items():
            samples[name].append(trial())
    return samples


def seconds(call: Callable[[], object]) -> float:
    """One call's wall time. As in `timeit`, the collector is off: its cost depends on what else is loaded."""
    gc.disable()
    try:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start
    finally:
        gc.enable()


def best_seconds(
    calls: Mapping[Name, Callable[[], object]], rounds: int = ROUNDS, lasting: float = LEAST_SECONDS
) -> dict[Name, float]:
    """Each call's least wall time over interleaved rounds."""
    samples = interleave({name: partial(seconds, call) for name, call in calls.items()}, rounds, lasting)
    return {name: min(times) for name, times in samples.items()}
