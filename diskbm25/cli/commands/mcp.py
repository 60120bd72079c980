"""`diskbm25 mcp` lets an assistant search an index."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import click

from ... import Index
from ...frontend.settings import require_analysis
from .. import options
from ..places import Searchable
from .serve import _shards_at


@click.command()
@options.index_argument
def mcp(path: str) -> None:
    """Offer an assistant the tools search, get and facets, by MCP over standard input and output.

    INDEX may also be shards: the folder of a build, or indexes separated by commas.
    """
    from ...mcp import Tools, serve

    with _opened(path):
        pass
    serve(Tools(partial(_opened, path), lambda: None))


@contextmanager
def _opened(place: str) -> Iterator[Searchable]:
    """Each call opens the index anew, so that it can be rebuilt or compacted while an assistant sits idle."""
    if (shards := _shards_at(place)) is not None:
        with shards:
            yield shards
    else:
        with Index.open(place, readonly=True) as index, index.snapshot() as snapshot:
            require_analysis(snapshot)
            yield snapshot
