"""Shards that are on this machine."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from ..analysis import AnalyzerFunction
from ..arguments import Path
from ..errors import InvalidArgument
from ..index import Index
from ..kernel.base.guards import Together, within
from ..reader import Reader, Snapshot
from ..schema.settings import Settings
from ..storage.pins import outlasting_growth
from .disjoint import require_disjoint
from .names import shard_names, whole_build
from .protocol import Answer, Ask, Question, Sharded

if TYPE_CHECKING:
    from ..maintenance.combine import MergeReport


class Shards(Sharded):
    """Indexes on this machine, searched as one. A `with` block closes those that it opened.

    Their ids must be disjoint, and ties go by the order given. `len(shards)` and `id in shards` work as for an index.

    Args:
        indexes: Each is a path, which is opened read-only, or an open `Index`, which stays the caller's to write to and
            to close.
        analyzer: The function that the indexes were created with, if any.

    Raises:
        InvalidArgument: There are no indexes, or one is given twice.
        SettingsMismatch: They differ by more than their release.
    """

    def __init__(self, indexes: Iterable[Path | Index], *, analyzer: AnalyzerFunction | None = None) -> None:
        if isinstance(indexes, str | os.PathLike | Reader):
            raise InvalidArgument("Shards takes a list of indexes; use Shards.open for the folder of a sharded build")
        with ExitStack() as opened:
            self._indexes = [
                index if isinstance(index, Index) else opened.enter_context(Index.open(index, True, analyzer=analyzer))
                for index in indexes
            ]
            if not self._indexes:
                raise InvalidArgument("the list of shards is empty; give one or more indexes")
            for path, times in Counter(self.paths).items():
                if times > 1:
                    raise InvalidArgument(f"{path} is among the shards {times} times; give it once")
            self._require_agreement()
            self._opened = opened.pop_all()

    @classmethod
    def open(cls, folder: Path, *, analyzer: AnalyzerFunction | None = None) -> Shards:
        """Open the shards that a build on a cluster left in a folder.

        Args:
            folder: The folder that holds the shards' own folders.
            analyzer: The function that they were built with, if any.

        Raises:
            IndexNotFound: There are no shards there.
            ShardLost: Some of them are missing.
        """
        names = whole_build(shard_names(folder), f"{os.fspath(folder)} on this machine")
        return cls([os.path.join(folder, str(name)) for name in names], analyzer=analyzer)

    @property
    def settings(self) -> Settings:
        """The first shard's settings. The others' differ from them by no more than their release."""
        return self._indexes[0].settings

    @property
    def indexes(self) -> list[Index]:
        """The shards' handles, in order. Those that were opened from paths close with this object."""
        return list(self._indexes)

    @property
    def paths(self) -> list[str]:
        """The shards' folders, in order."""
        return [index.path for index in self._indexes]

    def check_disjoint(self) -> None:
        """Read every id, and raise `InvalidArgument` if two shards have the same one."""
        self._at_one_commit(require_disjoint)

    def merge(self, destination: Path, *, memory_mb: float = 256) -> MergeReport:
        """Make one index of the shards, which stay as they are.

        `destination`, `memory_mb`, the result and the errors are those of `diskbm25.merge`.
        """
        from ..maintenance.combine import merge

        return merge(self.paths, destination, memory_mb=memory_mb)

    def close(self) -> None:
        """Close the indexes that were given as paths."""
        self._opened.close()

    def __enter__(self) -> Shards:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Shards({self.paths!r})"

    def _at_one_commit(self, work: Callable[[list[Snapshot]], Answer]) -> Answer:
        return outlasting_growth(lambda: within(Together(map(Index.snapshot, self._indexes)), work))

    def _ask(self, question: Question[Answer]) -> list[Answer]:
        return list(map(question, self._indexes))

    def _converse(self, work: Callable[[Ask], Answer]) -> Answer:
        return self._at_one_commit(lambda shards: work(lambda question, is_last=False: list(map(question, shards))))
