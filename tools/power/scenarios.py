"""What the writer does while its disk is watched. A new operation needs a `Step`, and a line in `SCENARIOS`."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, reduce
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import diskbm25
from diskbm25 import Index
from diskbm25.maintenance import combine
from diskbm25.storage import batch
from tools.crash import Model, reindex, write

INDEX = Path("new", "folders", "index")  # so that a creation must make its ancestors last too
SOURCES = (8, 14, 18)  # the commit that each source of a backup or a merge is at


class Site(ExitStack):
    """The index under test, and the handles on it and on its sources, which stay open from step to step."""

    def __init__(self, root: Path, sources: Path) -> None:
        super().__init__()
        self.path = root / INDEX
        self.sources = [sources / str(commit) / INDEX for commit in SOURCES]

    @cached_property
    def index(self) -> Index:
        return self.enter_context(Index.open(self.path))

    @cached_property
    def source(self) -> Index:
        return self.enter_context(Index.open(self.sources[-1]))


class Step(NamedTuple):
    """An operation, and what the index must hold after it, given what it held before."""

    act: Callable[[Site], object]
    outcome: Callable[[Model], Model] = lambda model: model


class Scenario(NamedTuple):
    start: int | None  # the commit that the index is at, or None if there is no index
    steps: list[Step]


def _optimize(site: Site) -> None:
    with mock.patch.object(batch, "_SWEPT_A_TRANSACTION", 16):  # so that freeing the old pages outlasts the commit
        site.index.optimize()


def _merge(site: Site) -> None:
    with mock.patch.object(combine, "FAN_IN", 2):  # for two passes
        diskbm25.merge(site.sources, site.path)


CREATE = Step(lambda site: Index.create(site.path, language="none").close(), lambda _: Model())
COMMIT = Step(lambda site: write(site.index, (site.index.record("commit") or 0) + 1), lambda m: m.at(m.commit + 1))
OPTIMIZE = Step(_optimize)
REINDEX = Step(lambda site: reindex(site.index, 2), lambda model: model.reindexed(2))
COMPACT = Step(lambda site: site.index.compact())
BACKUP = Step(lambda site: site.source.backup(site.path), lambda _: Model().at(SOURCES[-1]))
MERGE = Step(_merge, lambda _: reduce(Model.merged, map(Model().at, SOURCES)))

# Each ends in a commit, which is lost if the step before it has left anything unsynced.
SCENARIOS = {
    "creation": Scenario(None, [CREATE, COMMIT]),
    "commits": Scenario(0, [COMMIT] * 20),
    "optimize": Scenario(18, [OPTIMIZE, COMMIT]),
    "reindex": Scenario(18, [REINDEX, COMMIT]),
    "compact": Scenario(18, [COMPACT, COMMIT]),
    "backup": Scenario(None, [BACKUP, COMMIT]),
    "merge": Scenario(None, [MERGE, COMMIT]),
}
