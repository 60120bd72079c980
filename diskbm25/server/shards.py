"""A set of shards, with the few members of an index that the server needs beyond searching."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TypeVar

from .. import Index, Settings, Snapshot, Stats
from ..frontend.counting import count_many
from ..frontend.settings import require_analysis
from ..query import Request
from ..shards import Ask, Question, Sharded
from .messages import Query

_Answer = TypeVar("_Answer")


class ShardSnapshots(Sharded):
    """One commit of each shard, so that a reply's documents are those that were ranked, however slowly it is read."""

    def __init__(self, shards: Sequence[Snapshot], agreed: list[Settings]) -> None:
        self.shards, self._agreed = shards, agreed

    @property
    def settings(self) -> Settings:
        return self.shards[0].settings

    @property
    def commit(self) -> int:
        """Goes up by one with each commit of any shard."""
        return sum(shard.commit for shard in self.shards)

    def stats(self) -> Stats:
        """The sizes of all the shards together, with the oldest of their formats."""
        parts = [shard.stats() for shard in self.shards]
        summed = Stats._make(map(sum, zip(*parts, strict=True)))
        return summed._replace(
            average_length=summed.total_length / (summed.documents or 1),
            format=min(part.format for part in parts),
            positions=all(part.positions for part in parts),
        )

    def count_many(self, queries: Sequence[Query], request: Request) -> list[int]:
        if request.group_by is not None:  # Each shard lists its groups, so only one query's are held at a time.
            return [self.count(query, **request.options()) for query in queries]
        by_shard = self._ask_as_one(list(queries), partial(count_many, queries=queries), request)
        return list(map(sum, zip(*by_shard, strict=True)))

    def _ask(self, question: Question[_Answer]) -> list[_Answer]:
        return list(map(question, self.shards))

    def _converse(self, work: Callable[[Ask], _Answer]) -> _Answer:
        return work(lambda question, is_last=False: self._ask(question))


class ShardSet:
    """Shards whose settings have been found to agree."""

    def __init__(self, indexes: Sequence[Index]) -> None:
        for index in indexes:
            require_analysis(index)
        self.indexes = indexes
        self._agreed = [index.settings for index in indexes]

    def __len__(self) -> int:
        return sum(map(len, self.indexes))

    @contextmanager
    def snapshot(self) -> Iterator[ShardSnapshots]:
        with ExitStack() as held:
            yield ShardSnapshots([held.enter_context(index.snapshot()) for index in self.indexes], self._agreed)


Served = Index | ShardSet
Commit = Snapshot | ShardSnapshots  # What one request reads.
