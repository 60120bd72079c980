"""The folders of a sharded build, whose names say which others there must be."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from ..arguments import Path
from ..errors import Error, IndexNotFound, InvalidArgument

_NAME = re.compile(r"shard-(\d+)-of-(\d+)-([0-9a-f]+)")


class ShardLost(Error):
    """One of the shards cannot be reached, so no answer would be whole."""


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
    """Returns the names in shard order, if they are all of one build's shards and no others, and otherwise raises."""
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
