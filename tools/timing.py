"""The timing loop. A shared machine's speed drifts, so contenders take turns and each keeps its best."""

import gc
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

ROUNDS = 5

Name = TypeVar("Name")
Sample = TypeVar("Sample")


def interleave(trials: Mapping[Name, Callable[[], Sample]], rounds: int = ROUNDS) -> dict[Name, list[Sample]]:
    """Run every trial once a round, and return what each returned."""
    samples: dict[Name, list[Sample]] = {name: [] for name in trials}
    for _ in range(rounds):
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


def best_seconds(calls: Mapping[Name, Callable[[], object]], rounds: int = ROUNDS) -> dict[Name, float]:
    """Each call's least wall time over interleaved rounds."""
    samples = interleave({name: partial(seconds, call) for name, call in calls.items()}, rounds)
    return {name: min(times) for name, times in samples.items()}
