"""Searching with little cache. Each engine has a process of its own, and they take turns query by query.

A query is analysed and searched, and its ten best documents are read. It is asked once, so no engine has seen it.
"""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from tools.engines.lucene import Lucene, start_lucene
from tools.performance.past_memory.cache import Cgroup, bytes_read, evict
from tools.resident import Resident
from tools.workspace import note

JAVA_HEAP = "-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"
WARM_UP_PASSES = 10


class Indexes(NamedTuple):
    large: Path
    small: Path
    """For warming up the code without touching the large one."""


class Answer(NamedTuple):
    seconds: float
    bytes_read: int
    ids: list[str]


class Searcher:
    """One engine in a cgroup that holds its cache down or, with none, evicted before every query."""

    def __init__(self, process: Resident, indexes: Indexes, cgroup: Cgroup | None) -> None:
        self._process, self._indexes, self.cgroup = process, indexes, cgroup

    def warm_up(self, texts: list[str]) -> None:
        self._process.ask("open", self._indexes.small)
        for text in texts * WARM_UP_PASSES:
            self._process.ask("fetch", text)
        if self.cgroup:
            self.cgroup.admit(self._process.pid)
            self._open_cold()

    def fetch(self, text: str) -> Answer:
        if self.cgroup:
            self.cgroup.allow_for_heap()
        else:
            self._open_cold()
        before = bytes_read(self._process.pid)
        seconds, ids = self._process.ask("fetch", text)
        return Answer(seconds, bytes_read(self._process.pid) - before, ids)

    def _open_cold(self) -> None:
        self._process.ask("open", self._indexes.small)  # Pages of the large one cannot be evicted while it is mapped.
        evict(self._indexes.large)
        self._process.ask("open", self._indexes.large)


@contextmanager
def searchers(indexes: Mapping[str, Indexes], cache_bytes: int | None) -> Iterator[dict[str, Searcher]]:
    """Each engine gets a cgroup with so much cache, unless that is None or the machine refuses."""
    with ExitStack() as stack:
        cgroups = {}
        try:
            if cache_bytes is not None:
                cgroups = {name: stack.enter_context(closing(Cgroup(name, cache_bytes))) for name in indexes}
        except OSError as refusal:
            note(f"No memory cgroup can be made ({refusal}), so each index is evicted before every query.")
        yield {
            name: Searcher(stack.enter_context(closing(_start(name))), paths, cgroups.get(name))
            for name, paths in indexes.items()
        }


def _start(engine: str) -> Resident:
    if engine == Lucene.name:
        return start_lucene(*JAVA_HEAP)
    return Resident([sys.executable, "-m", "tools.performance.past_memory.searcher", engine])
