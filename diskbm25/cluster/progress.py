"""How far a build's tasks have come. They log their counts as Dask events, and the client adds those up."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, TypeVar

import distributed

from .calls import Client

Stage = Literal["reading", "indexing"]
Progress = Callable[[Stage, int, int | None], object]
_Item = TypeVar("_Item")

INTERVAL_SECONDS = 0.25


class Ticker:
    """A task's count of its documents, which it logs now and then."""

    def __init__(self, topic: str, task: int) -> None:
        self._topic, self._task = topic, task
        self._count, self._logged_at = 0, time.monotonic()

    def counting(self, items: Iterable[_Item]) -> Iterator[_Item]:
        for item in items:
            yield item
            self._count += 1
            if (now := time.monotonic()) - self._logged_at >= INTERVAL_SECONDS:
                distributed.get_worker().log_event(self._topic, (self._task, self._count))
                self._logged_at = now


class Meter:
    """One stage of a build. It keeps each task's highest count, so one that is run again is not counted twice."""

    def __init__(self, build: str, stage: Stage, progress: Progress | None) -> None:
        self.topic = f"diskbm25-{stage}-{build}"
        self.total: int | None = None
        self._stage, self._progress = stage, progress
        self._counts: dict[int, int] = {}

    def follow(self, client: Client, futures: list[Any]) -> None:
        """Reports until all the tasks have finished, or one has failed."""
        while self._progress is not None and _are_running(futures):
            self.update(counted for _, counted in client.get_events(self.topic))
            time.sleep(INTERVAL_SECONDS)

    def update(self, counts: Iterable[tuple[int, int]]) -> None:
        """Takes the counts of some tasks, each after its task's number, and reports the sum of all."""
        for task, count in counts:
            self._counts[task] = max(count, self._counts.get(task, 0))
        if self._progress is not None:
            self._progress(self._stage, sum(self._counts.values()), self.total)


def _are_running(futures: list[Any]) -> bool:
    statuses = {future.status for future in futures}
    return "pending" in statuses and statuses.isdisjoint({"error", "cancelled"})
