"""Where a verb reads: one index, or shards. Such a verb is defined once, and `on_shards` makes its twin."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from .. import Index, IndexNotFound, Snapshot
from .options import complete_folders

if TYPE_CHECKING:  # A verb that reads one index never loads these.
    from ..cluster import ClusterShards
    from ..shards import Sharded, Shards

Searchable: TypeAlias = "Snapshot | Sharded"
Opener = Callable[[], AbstractContextManager[Searchable]]  # A verb calls it once it has checked its arguments.


@contextmanager
def _open_snapshot(path: str) -> Iterator[Snapshot]:
    with Index.open(path, readonly=True) as index, index.snapshot() as snapshot:
        yield snapshot


reader_argument = click.argument(
    "opened",
    metavar="INDEX",
    shell_complete=complete_folders,
    callback=lambda _context, _parameter, path: partial(_open_snapshot, path),
)
optional_reader_argument = click.argument(
    "opened",
    metavar="[INDEX]",
    required=False,
    shell_complete=complete_folders,
    callback=lambda _context, _parameter, path: None if path is None else partial(_open_snapshot, path),
)
shards_argument = click.argument("place", metavar="SHARDS", shell_complete=complete_folders)
scheduler_flag = click.option("--scheduler", metavar="ADDRESS", help="A Dask cluster's, such as tcp://10.0.0.5:8786.")


def on_shards(verb: click.Command) -> click.Command:
    """The verb that takes SHARDS and --scheduler in place of this one's `reader_argument`."""

    @click.command(verb.name, help=verb.help)
    @shards_argument
    @scheduler_flag
    @click.pass_context
    def twin(context: click.Context, /, place: str, scheduler: str | None, **arguments: Any) -> None:
        context.invoke(verb, opened=partial(open_shards, place, scheduler), **arguments)

    twin.params += verb.params[1:]
    return twin


@contextmanager
def open_shards(place: str, scheduler: str | None) -> Iterator[Shards | ClusterShards]:
    """Opens a build's folder, or paths between commas, or a cluster's shards. Only the last imports Dask."""
    from ..shards import Shards

    if scheduler is not None:
        from .. import cluster

        with cluster.connect(scheduler) as client:
            yield cluster.ClusterShards(client, place)
        return
    try:
        found = Shards.open(place)
    except IndexNotFound:
        if "," not in place:
            raise
        found = Shards([path.strip() for path in place.split(",") if path.strip()])
    with found:
        yield found


def shards_at(place: str) -> Shards | None:
    """Opens the shards that the argument names, or gives None if it names one index.

    That index may have a comma in its name, and with --watch it need not exist yet.
    """
    from ..shards import Shards, shard_names

    if os.path.exists(place):
        return Shards.open(place) if shard_names(place) else None
    paths = [path for path in map(str.strip, place.split(",")) if path]
    return Shards(paths) if "," in place and any(map(os.path.exists, paths)) else None
