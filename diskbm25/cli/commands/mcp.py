"""`diskbm25 mcp` lets an assistant search an index."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import click

from ... import Index
from ...frontend.settings import require_analysis
from .. import options
from ..places import Searchable, shards_at
from ..watching import open_for_watching, refuse_without_watch, warn, watch_flags


@click.command()
@options.index_argument
@watch_flags
def mcp(path: str, watch: str | None, **flags: Any) -> None:
    """Offer an assistant the tools search, get and facets, by MCP over standard input and output.

    INDEX may also be shards: the folder of a build, or indexes separated by commas.
    """
    from ...mcp import serve, serve_folder

    opened = partial(_opened, path)
    if watch is None:
        refuse_without_watch(flags)
        with opened():  # A wrong path is reported now, and not to the model.
            pass
        serve(opened)
    elif (shards := shards_at(path)) is not None:
        shards.close()
        raise click.UsageError("shards are only read, so --watch needs one index")
    else:
        with open_for_watching(path, watch, flags) as (index, reading):
            serve_folder(opened, index, watch, reading, warn)


@contextmanager
def _opened(place: str) -> Iterator[Searchable]:
    """Opens the index for one call, so that it can be rebuilt or compacted while an assistant sits idle."""
    if (shards := shards_at(place)) is not None:
        with shards:
            yield shards
    else:
        with Index.open(place, readonly=True) as index, index.snapshot() as snapshot:
            require_analysis(snapshot)
            yield snapshot
