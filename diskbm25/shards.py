"""Several indexes searched as one: their statistics are summed first, so that each scores as the whole would."""

from __future__ import annotations

import heapq
import operator
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeVar

from .analysis import AnalyzerFunction, Tokens
from .errors import DocumentNotFound, Error, IndexNotFound, InvalidArgument, SettingsMismatch
from .index import Index, Path
from .kernel.base.guards import Together, within
from .reader import Reader, Snapshot
from .search.hits import Hits
from .search.plan import Statistics, whole_number
from .settings import Settings
from .storage.pins import outlasting_growth

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .combine import MergeReport
    from .ids import Id
    from .search.explain import Explanation
    from .search.plan import Narrowing, Options, Ranking
    from .search.terms import Query

First = TypeVar("First")
Answer = TypeVar("Answer")
Question = Callable[[Reader], Answer]  # put to each shard, perhaps in another process

_NAME = re.compile(r"shard-(\d+)-of-(\d+)-([0-9a-f]+)")
_HASHES_A_STEP = 1 << 20


class ShardLost(Error):
    """One of the shards cannot be reached, so no answer would be whole."""


class Sharded:
    """What shards answer, wherever they are. A subclass says how a question reaches them."""

    settings: Settings

    def _ask(self, question: Question[Answer]) -> list[Answer]:
        """Each shard's answer, in shard order."""
        raise NotImplementedError

    def _ask_twice(self, first: Question[First], then: Callable[[list[First]], Question[Answer]]) -> list[Answer]:
        """The answers to a question made from those to the first. A shard answers both from one commit."""
        raise NotImplementedError

    def search(
        self, query: Query, k: int = 10, *, offset: int = 0, documents: bool = True, **options: Unpack[Options]
    ) -> Hits:
        """What one index of all the documents, added in shard order, would give."""
        return self.search_many([query], k, offset=offset, documents=documents, **options)[0]

    def search_many(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        threads: int = 1,
        offset: int = 0,
        documents: bool = True,
        **options: Unpack[Options],
    ) -> list[Hits]:
        """What `search` gives for each query, in two rounds for them all."""
        if isinstance(queries, str | Tokens | Mapping) or not isinstance(queries, Iterable):
            raise InvalidArgument("search_many takes a list of queries; use search for one")
        batch, start = list(queries), whole_number("offset", offset)
        end = min(start + whole_number("k", k), sys.maxsize)
        search = partial(Reader.search_many, queries=batch, k=end, threads=threads, documents=documents)
        return [_best(parts, start, end) for parts in zip(*self._ask_as_one(batch, search, options), strict=True)]

    def count(self, query: Query, **options: Unpack[Narrowing]) -> int:
        """How many hits the query has in all."""
        return sum(self._ask(partial(Reader.count, query=query, **_repeatable(options))))

    def explain(self, query: Query, id: Id, **options: Unpack[Ranking]) -> Explanation:
        """A document's score, term by term."""
        for explanation in self._ask_as_one([query], partial(_explain, query=query, id=id), options):
            if explanation is not None:
                return explanation
        raise DocumentNotFound(f"no shard has a document with the id {id!r:.80}; check the id")

    def statistics(self, query: Query) -> Statistics:
        return _summed(self._ask(partial(_statistics, queries=[query])))

    def get(self, id: Id) -> dict[str, Any] | None:
        """The stored document, or None if no shard has one with this id."""
        return next(filter(None, self._ask(partial(Reader.get, id=id))), None)

    def __contains__(self, id: Id) -> bool:
        return any(self._ask(operator.methodcaller("__contains__", id)))

    def __len__(self) -> int:
        return sum(self.sizes())

    def sizes(self) -> list[int]:
        """How many documents each shard has."""
        return self._ask(len)

    def _ask_as_one(
        self, queries: list[Query], question: Callable[..., Answer], options: Mapping[str, Any]
    ) -> list[Answer]:
        options = _repeatable(options)
        if options.get("statistics") is not None:
            return self._ask(partial(question, **options))
        return self._ask_twice(
            partial(_statistics, queries=queries),
            lambda parts: partial(question, **{**options, "statistics": _summed(parts)}),
        )

    def _agreed_settings(self) -> Settings:
        first, *others = self._ask(_plain_settings)
        for number, other in enumerate(others, 1):
            if differing := [name for name in first if first[name] != other[name]]:
                named = ", ".join(f"{name} ({first[name]!r:.80} against {other[name]!r:.80})" for name in differing)
                raise SettingsMismatch(f"shards 0 and {number} differ in {named}; build them with the same settings")
        return Settings(**first)


class Shards(Sharded):
    """Indexes on this machine, searched as one. Their ids must be disjoint, and ties go by the order given.

    Each is a path, opened read-only, or an open `Index`, which stays the caller's to write to and to close.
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
            self.settings = self._agreed_settings()
            self._opened = opened.pop_all()

    @classmethod
    def open(cls, folder: Path, *, analyzer: AnalyzerFunction | None = None) -> Shards:
        """The shards that a build on a cluster left in a folder. Raises `ShardLost` unless all are there."""
        names = whole_build(shard_names(folder), f"{os.fspath(folder)} on this machine")
        return cls([os.path.join(folder, str(name)) for name in names], analyzer=analyzer)

    @property
    def paths(self) -> list[str]:
        return [index.path for index in self._indexes]

    def check_disjoint(self) -> None:
        """Raises `InvalidArgument` if two shards have the same id."""
        self._at_one_commit(_require_disjoint)

    def merge(self, destination: Path, *, memory_mb: float = 256) -> MergeReport:
        """Make one index of them, as `diskbm25.merge` does. The shards stay."""
        from .combine import merge

        return merge(self.paths, destination, memory_mb=memory_mb)

    def close(self) -> None:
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

    def _ask_twice(self, first: Question[First], then: Callable[[list[First]], Question[Answer]]) -> list[Answer]:
        return self._at_one_commit(lambda shards: list(map(then(list(map(first, shards))), shards)))


# The folders of a build


class ShardName(NamedTuple):
    """A shard's folder says what it is part of, so that any one of them tells which others there must be."""

    number: int
    of: int
    build: str

    @classmethod
    def parse(cls, text: str) -> ShardName | None:
        match = _NAME.fullmatch(text)
        return None if match is None else cls(int(match[1]), int(match[2]), match[3])

    def __str__(self) -> str:
        return f"shard-{self.number:04}-of-{self.of:04}-{self.build}"


def shard_names(folder: Path) -> list[ShardName]:
    return list(filter(None, map(ShardName.parse, os.listdir(folder) if os.path.isdir(folder) else ())))


def whole_build(found: Iterable[ShardName], place: str) -> list[ShardName]:
    """In shard order, if they are all of one build's and no others."""
    names = sorted(set(found))
    if not names:
        raise IndexNotFound(f"there are no shards in {place}; check the path, or build them there")
    if len(builds := sorted({name.build for name in names})) > 1:
        raise InvalidArgument(f"{place} holds shards of builds {' and '.join(builds)}; keep one build in a folder")
    if missing := sorted(set(range(names[0].of)) - {name.number for name in names}):
        raise ShardLost(
            f"{place} lacks shard {', '.join(map(str, missing)):.200} of {names[0].of} (counted from 0); "
            "bring back the worker or the files, or remove the rest and build again"
        )
    return names


# Questions, and what is made of their answers


def refuse_overlap(id: str, numbers: Sequence[int]) -> NoReturn:
    raise InvalidArgument(
        f"shards {numbers[0]} and {numbers[1]} both have the id {id!r:.80}, and their ids must be disjoint; "
        "delete it from one, or merge them"
    )


def _repeatable(options: Mapping[str, Any]) -> dict[str, Any]:
    """The first shard would use up a generator of ids."""
    ids = options.get("ids")
    return (
        {**options, "ids": list(ids)} if isinstance(ids, Iterable) and not isinstance(ids, str | bytes) else {**options}
    )


def _plain_settings(shard: Reader) -> dict[str, Any]:
    settings = shard.settings
    return {**settings._asdict(), "fields": dict(settings.fields), "filters": dict(settings.filters)}


def _statistics(shard: Reader, queries: list[Query]) -> Statistics:
    """One for the whole batch: a search looks up only its own terms."""
    parts = [shard.statistics(query) for query in queries or [Tokens()]]
    frequencies = {term: number for part in parts for term, number in part.frequencies.items()}
    return parts[0]._replace(frequencies=frequencies)


def _summed(parts: list[Statistics]) -> Statistics:
    return sum(parts[1:], parts[0])


def _explain(shard: Reader, query: Query, id: Id, **options: Any) -> Explanation | None:
    return shard.explain(query, id, **options) if id in shard else None


def _best(parts: Sequence[Hits], start: int, end: int) -> Hits:
    """The merge is stable, so equal scores stay in shard order."""
    best = list(islice(heapq.merge(*parts, key=operator.attrgetter("score"), reverse=True), end))
    if len({hit.id for hit in best}) < len(best):
        [(id, _)] = Counter(hit.id for hit in best).most_common(1)
        refuse_overlap(id, [number for number, hits in enumerate(parts) if id in hits.ids])
    return Hits.of(best[start:])


def _require_disjoint(shards: list[Snapshot]) -> None:
    suspects = _repeated_hashes(shards)
    holders: dict[str, int] = {}
    for number, shard in enumerate(shards if suspects else ()):
        for id in shard.ids():
            if hash(id) in suspects and holders.setdefault(id, number) != number:
                refuse_overlap(id, [holders[id], number])


def _repeated_hashes(shards: list[Snapshot]) -> set[int]:
    """Some of the hashes that several ids have, if any do. They are sorted in a file, to keep them off the heap."""
    import numpy

    with tempfile.TemporaryFile() as file:
        for shard in shards:
            unwritten = map(hash, shard.ids())
            while step := numpy.fromiter(islice(unwritten, _HASHES_A_STEP), numpy.int64).tobytes():
                file.write(step)
        if not file.tell():
            return set()
        file.flush()
        hashes = numpy.memmap(file, numpy.int64)
        hashes.sort()
        repeated: set[int] = set()
        for start in range(0, len(hashes), _HASHES_A_STEP):
            run = hashes[start : start + _HASHES_A_STEP + 1]
            repeated.update(run[1:][run[1:] == run[:-1]].tolist())
            if len(repeated) >= _HASHES_A_STEP:  # far more than chance gives
                break
        return repeated
