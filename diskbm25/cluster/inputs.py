"""A bag, a dataframe or files, as an ordered list of parts that workers read."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from dask.bag.core import Bag
from dask.base import is_dask_collection

from .. import InvalidArgument, sources
from .partitioning import Document


class Parts(NamedTuple):
    each: list[Any]  # lists of paths, or delayed partitions
    read: Callable[..., Iterable[Document]]  # It takes a part, and perhaps `on_error`.


def parts_of(source: Any, options: Mapping[str, Any]) -> Parts:
    """`options` are those of `sources.read`."""
    if is_dask_collection(source) and options.get("number"):
        raise InvalidArgument("each partition would number its records from 1; give them ids first")
    if isinstance(source, Bag):
        return Parts(source.to_delayed(), partial(_identified, id=options.get("id")))  # type: ignore[no-untyped-call]
    if is_dask_collection(source) and hasattr(source, "columns"):
        return Parts(source.to_delayed(), partial(sources.read, **options))
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if not isinstance(paths, list | tuple) or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InvalidArgument(
            f"a build reads a Dask bag, a Dask dataframe or a list of paths, not {source!r:.80}; "
            "dask.bag.from_sequence makes a bag of documents"
        )
    if "-" in paths:
        raise InvalidArgument("workers cannot read this process's standard input; save it to a file")
    if all(map(os.path.exists, paths)):
        sources.read(*paths, **options)  # This refuses inputs whose ids would clash.
    groups = [list(paths)] if options.get("number") else [[path] for path in paths]  # numbers run on across files
    return Parts(groups, partial(_read_files, **options))


def _read_files(paths: list[Any], **options: Any) -> Iterable[Document]:
    for path in paths:
        if not os.path.exists(path):
            raise InvalidArgument(f"a worker cannot find {os.path.abspath(path)}; every worker must have the inputs")
    return sources.read(*paths, **options).for_new_index()


def _identified(documents: Iterable[Document], id: str | None, **_: object) -> Iterable[Document]:
    key = "_id" if id is None else id
    for document in documents:
        named = isinstance(document, Mapping) and (id is not None or (key in document and "id" not in document))
        yield {**document, "id": document.get(key)} if named else document
