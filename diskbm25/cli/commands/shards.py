"""`diskbm25 shards` builds and searches shards. Dask is imported only to reach a cluster."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import click

from ... import Index, IndexExists, IndexNotFound, Shards
from ...frontend.snippets import Highlighter
from ...sources import read
from .. import options
from ..corrections import offer_correction
from ..hits import show_hits
from ..options import Terms
from ..output import counted, report
from ..settings import creating_flags, take_settings
from .index import choose_fields, reading_flags

if TYPE_CHECKING:
    from ...cluster import ClusterShards

_shards_argument = click.argument("place", metavar="SHARDS")
_scheduler_flag = click.option("--scheduler", metavar="ADDRESS", help="A Dask cluster's, such as tcp://10.0.0.5:8786.")


@click.group()
def shards() -> None:
    """Build shards on a Dask cluster, and search several indexes as one.

    SHARDS is the folder of a build or, on this machine, indexes separated by commas.
    """


@shards.command()
@click.argument("path", metavar="FOLDER")
@click.argument("inputs", metavar="INPUT...", type=click.Path(), nargs=-1, required=True)
@_scheduler_flag
@click.option("--workers", type=click.IntRange(1), metavar="N", help="Without --scheduler (default: one a core).")
@click.option("--shards", "count", type=click.IntRange(1), metavar="N", help="How many (default: one a worker).")
@click.option("--merge", is_flag=True, help="Make FOLDER one index on this machine, and keep no shards.")
@creating_flags
@reading_flags
@click.option("--memory-mb", type=float, default=256, help="For each shard being built (default 256).")
@options.json_flag
def build(
    path: str,
    inputs: tuple[str, ...],
    scheduler: str | None,
    workers: int | None,
    count: int | None,
    merge: bool,
    memory_mb: float,
    as_json: bool,
    **flags: Any,
) -> None:
    """Index files into shards, in FOLDER on the workers' own disks. Every worker must be able to read each INPUT."""
    if scheduler is not None and workers is not None:
        raise click.UsageError("--workers is for a cluster on this machine; leave out it or --scheduler")
    if merge and os.path.lexists(path):
        raise IndexExists(f"{path} already exists; choose a new path")
    from ... import cluster

    settings = take_settings(flags)
    reading = options.given(flags)
    if "fields" not in settings:
        if not os.path.exists(inputs[0]):
            raise click.UsageError(f"{inputs[0]} is not on this machine; if the workers have it, give --fields")
        settings["fields"] = choose_fields(read(inputs[0], filters=settings.get("filters"), **reading))
    folder = f"{os.path.normpath(path)}.shards-{uuid4().hex[:8]}" if merge else path
    with cluster.connect(scheduler, workers=workers) as client:
        built = cluster.build(
            client, inputs, folder, shards=count, memory_mb=memory_mb, read_options=reading, **settings
        )
        try:
            sizes = built.sizes()
            if merge:
                built.merge(path, memory_mb=memory_mb)
        finally:
            if merge:
                cluster.remove(client, folder)
    report(
        as_json,
        {"documents": sum(sizes), "shards": sizes, "fields": list(built.settings.fields)},
        f"Indexed {counted(sum(sizes), 'document')} in {counted(len(sizes), 'shard')}, "
        f"{'merged into' if merge else 'in'} {path}.",
    )


@shards.command()
@_shards_argument
@click.argument("words", metavar="QUERY...", nargs=-1)
@_scheduler_flag
@options.page_flags
@options.term_flag
@options.wording_flags
@options.narrowing_flags
@options.ranking_flags
@options.json_flag
def search(
    place: str,
    words: tuple[str, ...],
    scheduler: str | None,
    terms: Terms,
    k: int,
    offset: int,
    width: int,
    as_json: bool,
    **flags: Any,
) -> None:
    """Print the best documents of all the shards, scored as in one index."""
    flags = options.given(flags)
    query = options.make_query(words, terms, flags)
    with _opened(place, scheduler) as found:
        hits = found.search(query, k, offset=offset, **flags)
        marking = partial(_highlighter, found, query, width, options.wording(flags))
        show_hits(found.settings, hits, marking, offset, as_json, flags.get("fields"))
        if not hits and k and not offset:
            offer_correction(found.settings, found.suggest, " ".join(words), "syntax" in flags)


def _highlighter(
    found: "Shards | ClusterShards", query: dict[str, float], width: int, wording: dict[str, Any]
) -> Highlighter:
    """The statistics hold the query's corrections and completions, so the shards need not find them for each hit."""
    return partial(found.highlight, query=query, width=width, statistics=found.statistics(query, **wording), **wording)


@shards.command()
@_shards_argument
@_scheduler_flag
@options.json_flag
def check(place: str, scheduler: str | None, as_json: bool) -> None:
    """Verify that all the shards are there, with the same settings and no id in common."""
    with _opened(place, scheduler) as found:
        found.check_disjoint()
        sizes = found.sizes()
    report(
        as_json,
        {"documents": sum(sizes), "shards": sizes},
        f"{counted(sum(sizes), 'document')} in {counted(len(sizes), 'shard')}; no id is in two.",
    )


@shards.command("merge")
@click.argument("destination", metavar="DEST")
@_shards_argument
@_scheduler_flag
@click.option("--memory-mb", type=float, default=256, help="Memory for the merge (default 256).")
@options.json_flag
def merge_shards(destination: str, place: str, scheduler: str | None, memory_mb: float, as_json: bool) -> None:
    """Make one new index of the shards, on this machine. They stay as they are."""
    with _opened(place, scheduler) as found:
        found.merge(destination, memory_mb=memory_mb)
    with Index.open(destination, readonly=True) as index:
        total = len(index)
    report(as_json, {"documents": total}, f"Merged {counted(total, 'document')} into {destination}.")


@shards.command()
@click.argument("folder")
@_scheduler_flag
@options.json_flag
def remove(folder: str, scheduler: str | None, as_json: bool) -> None:
    """Delete a build's shards, whole or not, from the workers' disks."""
    from ... import cluster

    with cluster.connect(scheduler, workers=1) as client:
        removed = cluster.remove(client, folder)
    report(as_json, {"removed": removed}, f"Removed {counted(removed, 'shard')} from {folder}.")


@contextmanager
def _opened(place: str, scheduler: str | None) -> Iterator["Shards | ClusterShards"]:
    if scheduler is not None:
        from ... import cluster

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
