"""`diskbm25 shards` builds and keeps shards. Its verbs that read are those of one index."""

import os
from functools import partial
from typing import Any
from uuid import uuid4

import click

from ... import Index, IndexExists, Reader, Stats
from ...frontend.scattering import ask_each
from ...sources import read
from .. import options
from ..creation import with_filters
from ..output import counted, report, say_json, say_table
from ..places import on_shards, open_shards, scheduler_flag, shards_argument
from ..progress import BuildDisplay
from ..settings import creating_flags, describe, settings_as_json, take_settings
from . import READING, VERBS
from .index import Paths, choose_fields, reading_flags, warn_of_repeats


@click.group()
def shards() -> None:
    """Build shards on a Dask cluster, and search several indexes as one.

    SHARDS is the folder of a build or, on this machine, indexes separated by commas.
    """


@shards.command()
@click.argument("path", metavar="FOLDER")
@click.argument("inputs", cls=Paths, metavar="INPUT...", type=click.Path(), nargs=-1, required=True)
@scheduler_flag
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
    skip_bad: bool,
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
    settings = _with_defaults(settings, inputs, reading, skip_bad)
    folder = f"{os.path.normpath(path)}.shards-{uuid4().hex[:8]}" if merge else path
    with cluster.connect(scheduler, workers=workers) as client, _Display(" documents") as display:
        built = cluster.build(
            client,
            inputs,
            folder,
            shards=count,
            memory_mb=memory_mb,
            read_options=reading,
            on_error=display.skip if skip_bad else None,
            progress=display.show,
            **settings,
        )
        try:
            sizes = built.sizes()
            if merge:
                built.merge(path, memory_mb=memory_mb)
        finally:
            if merge:
                cluster.remove(client, folder)
    assert built.report is not None
    warn_of_repeats(built.report.replaced)
    skipped = f" Skipped {counted(built.report.skipped, 'bad record')}." if built.report.skipped else ""
    report(
        as_json,
        {"documents": sum(sizes), "shards": sizes, "fields": list(built.settings.fields), **built.report._asdict()},
        f"Indexed {counted(sum(sizes), 'document')} in {counted(len(sizes), 'shard')}, "
        f"{'merged into' if merge else 'in'} {path}.{skipped}",
    )


def _with_defaults(
    settings: dict[str, Any], inputs: tuple[str, ...], reading: dict[str, Any], skip_bad: bool
) -> dict[str, Any]:
    """Adds the fields and filters that `index` would. An input that only the workers have is known by its name."""
    ignore = (lambda error: None) if skip_bad else None  # The workers will meet the same records.
    corpus_of = partial(read, on_error=ignore, filters=settings.get("filters"), **reading)
    if "fields" not in settings:
        if not os.path.exists(inputs[0]):
            raise click.UsageError(f"{inputs[0]} is not on this machine; if the workers have it, give --fields")
        settings = {**settings, "fields": choose_fields(corpus_of(*filter(os.path.exists, inputs)))}
    return with_filters(settings, corpus_of(*inputs).filters())


class _Display(BuildDisplay):
    """Shows a bar for each stage of a build in turn."""

    _stage, _done = "", 0

    def show(self, stage: str, done: int, total: int | None) -> None:
        if stage != self._stage:
            self.start(total, stage.capitalize())
            self._stage, self._done = stage, 0
        self.advance(done - self._done)
        self._done = done


@shards.command()
@shards_argument
@scheduler_flag
@options.json_flag
def check(place: str, scheduler: str | None, as_json: bool) -> None:
    """Verify that all the shards are there, with the same settings and no id in common."""
    with open_shards(place, scheduler) as found:
        found.check_disjoint()
        sizes = found.sizes()
    report(
        as_json,
        {"documents": sum(sizes), "shards": sizes},
        f"{counted(sum(sizes), 'document')} in {counted(len(sizes), 'shard')}; no id is in two.",
    )


@shards.command()
@shards_argument
@scheduler_flag
@options.json_flag
def stats(place: str, scheduler: str | None, as_json: bool) -> None:
    """Print each shard's size, and the settings that they share."""
    with open_shards(place, scheduler) as found:
        figures, settings = ask_each(found, Reader.stats), found.settings
    if as_json:
        return say_json({"shards": [each._asdict() for each in figures], "settings": settings_as_json(settings)})
    say_table([("shard", *Stats._fields), *((number, *each) for number, each in enumerate(figures))])
    say_table([(name.replace("_", " "), value) for name, value in describe(settings).items()])


@shards.command("merge")
@click.argument("destination", metavar="DEST")
@shards_argument
@scheduler_flag
@click.option("--memory-mb", type=float, default=256, help="Memory for the merge (default 256).")
@options.json_flag
def merge_shards(destination: str, place: str, scheduler: str | None, memory_mb: float, as_json: bool) -> None:
    """Make one new index of the shards, on this machine. They stay as they are."""
    with open_shards(place, scheduler) as found:
        found.merge(destination, memory_mb=memory_mb)
    with Index.open(destination, readonly=True) as index:
        total = len(index)
    report(as_json, {"documents": total}, f"Merged {counted(total, 'document')} into {destination}.")


@shards.command()
@click.argument("folder")
@scheduler_flag
@options.json_flag
def remove(folder: str, scheduler: str | None, as_json: bool) -> None:
    """Delete a build's shards, whole or not, from the workers' disks."""
    from ... import cluster

    with cluster.connect(scheduler, workers=1) as client:
        removed = cluster.remove(client, folder)
    report(as_json, {"removed": removed}, f"Removed {counted(removed, 'shard')} from {folder}.")


for _name in READING:
    shards.add_command(on_shards(VERBS[_name]))
