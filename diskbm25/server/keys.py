"""What a sample of the documents shows about the filter keys, for a client that offers facets and sorting."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

from .. import InvalidArgument
from ..frontend.helpers import leaves
from ..frontend.settings import pattern_prefixes
from . import limits, messages
from .edges import round_edges
from .shards import Commit

_STRETCHES = 8  # The sample is taken in so many stretches, since documents of a kind tend to be added together.
_FEW = 8  # A key with no more values than this needs no ranges.
_ENOUGH = 30  # Fewer values than this may all differ by chance.
_LONG = 100  # A value of more characters than this is prose, and no label.
_TYPES = {bool: "bool", int: "float", float: "float", date: "date", datetime: "datetime", str: "str"}


def surveyed(commit: Commit) -> messages.Keys:
    filters = {key: kind.__name__ for key, kind in commit.settings.filters.items()}
    patterns = pattern_prefixes(commit.settings)
    prefixes = tuple(patterns.values())
    seen: dict[str, list[Any]] = defaultdict(list, {key: [] for key in filters if key not in patterns})
    files = False
    for document in _sample(commit) if commit.settings.store else ():
        files = files or _is_from_a_file(document)
        for name, value in leaves(document, lambda name: name in filters or name not in commit.settings.fields):
            if type(value) in _TYPES and (name in seen or (name.startswith(prefixes) and _is_filter(commit, name))):
                seen[name].append(value)
    commonest = sorted(seen, key=lambda name: (name not in filters, name not in filters and -len(seen[name])))
    keys = [_key(name, filters.get(name, "any"), seen[name]) for name in commonest[: limits.FACET_KEYS]]
    return messages.Keys(keys, files)


def _sample(commit: Commit) -> Iterator[messages.Document]:
    """Takes evenly spaced stretches of the first documents, or all if there are few."""
    size = limits.SAMPLE // _STRETCHES
    ids = commit.search(None, limits.OFFSET, documents=False).ids
    for start in range(0, len(ids), max(size, -(-len(ids) // _STRETCHES))):
        yield from filter(None, map(commit.get, ids[start : start + size]))


def _is_from_a_file(document: messages.Document) -> bool:
    path = document.get("path")
    return isinstance(path, str) and str(document.get("id")).startswith(path) and bool({"line", "page"} & {*document})


def _is_filter(commit: Commit, name: str) -> bool:
    """Asks the index whether a name is a filter, since a pattern leaves some out by rules that only it knows."""
    try:
        commit.count("", where={name: {"$exists": True}})
    except InvalidArgument:
        return False
    return True


def _key(name: str, kind: str, values: list[Any]) -> messages.Key:
    if kind == "any" and len(kinds := {_TYPES[type(value)] for value in values}) == 1:
        [kind] = kinds
    distinct = len(set(values))
    has_ranges = kind in ("int", "float", "date", "datetime") and (distinct > _FEW or kind == "datetime")
    edges = round_edges(values, is_time=kind.startswith("date")) if has_ranges else []
    is_telling = len(values) >= _ENOUGH or any(len(str(value)) > _LONG for value in values)
    return messages.Key(name, kind, unique=distinct == len(values) and is_telling, edges=edges)
