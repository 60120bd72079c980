"""Follows a dotted name, such as place.town, into a record."""

from collections.abc import Iterator, Mapping
from typing import Any


def places(record: Mapping[str, Any], name: str) -> Iterator[tuple[Any, str]]:
    """Yields each mapping and key that the name leads to, through lists too. A key that is spelt so comes first."""
    pending: list[tuple[Any, str]] = [(record, name)]
    while pending:
        value, rest = pending.pop()
        if isinstance(value, list | tuple):
            pending += [(item, rest) for item in reversed(value)]
        elif isinstance(value, Mapping):
            if rest in value:
                yield value, rest
            elif dots := [at for at, mark in enumerate(rest) if mark == "." and rest[:at] in value]:
                pending.append((value[rest[: dots[-1]]], rest[dots[-1] + 1 :]))


def values_at(record: Mapping[str, Any], name: str) -> list[Any]:
    """Gives the values at the name's `places`, in order."""
    return [holder[key] for holder, key in places(record, name)]
