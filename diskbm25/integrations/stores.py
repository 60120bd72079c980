"""Opening and searching an index whose documents are laid out for one framework."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from .. import (
    Hits,
    Index,
    IndexNotFound,
    InvalidArgument,
    NotAnIndex,
    Reader,
    SettingsMismatch,
    SnapshotExpired,
)
from ..frontend.helpers import Path
from .screening import KINDS, Where

_Result = TypeVar("_Result")
COMMON_FILTERS = {"id": "any", "meta.*": "any", KINDS: "str"}


def open_store(path: Path, text_key: str, filters: Mapping[str, str], settings: Mapping[str, Any]) -> Index:
    """Opens the index, or creates it. With no settings but an analyzer, one that exists keeps its own."""
    if fixed := settings.keys() & {"filters", "store", "exist_ok"}:
        raise InvalidArgument(f"{min(fixed)} cannot be set: documents are always stored, and all metadata is a filter")
    fields = settings.get("fields", [text_key])
    names = [fields] if isinstance(fields, str) else list(fields)
    if text_key not in names or not all(name == text_key or str(name).startswith("meta.") for name in names):
        raise InvalidArgument(
            f"fields takes {text_key!r}, and beside it names such as 'meta.title', not {fields!r:.80}"
        )
    if settings.keys() <= {"analyzer"}:
        with suppress(IndexNotFound, NotAnIndex):  # An empty folder will do, and `create` refuses any other.
            return checked(Index.open(path, **settings), filters)
    return Index.create(path, **{"fields": names, **settings}, filters=filters, exist_ok=True)


def checked(index: Index, filters: Mapping[str, str]) -> Index:
    """Refuses an index that something else has built."""
    if not filters.keys() <= index.settings.filters.keys():
        raise SettingsMismatch(f"{index.path} was not built by this integration; choose a new path, and add to that")
    return index


def at_one_commit(index: Index, work: Callable[[Reader], _Result]) -> _Result:
    """Runs several reads that must agree. They start again if a writer has had to move the map under them."""
    while True:
        with suppress(SnapshotExpired), index.snapshot() as snapshot:
            return work(snapshot)


def search(reader: Reader, query: Any, k: int, where: Where, options: Mapping[str, Any]) -> Hits:
    """A hit must pass both `where` and the one among the options."""
    if own := options.keys() & {"k", "documents"}:
        raise InvalidArgument(f"search_kwargs cannot set {min(own)}, which is the retriever's to choose")
    if spent := [name for name, value in options.items() if isinstance(value, Iterator)]:
        raise InvalidArgument(f"search_kwargs is used for many searches, so give its {spent[0]} as a list")
    both = [each for each in (where, options.get("where")) if each not in (None, {})]
    return reader.search(query, k, **{**options, "where": {"$and": both} if both else None})
