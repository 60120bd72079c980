"""Verbs that look after an index."""

import click

from .. import Index
from . import options
from .output import counted, report


@click.command()
@options.index_argument
@options.timeout_flag
@options.json_flag
def optimize(path: str, timeout: float, as_json: bool) -> None:
    """Merge everything into one segment."""
    with Index.open(path) as index:
        index.optimize(timeout=timeout)
        stats = index.stats()
    report(
        as_json,
        {"documents": stats.documents, "segments": stats.segments},
        f"{path} has {counted(stats.documents, 'document')} in {counted(stats.segments, 'segment')}.",
    )


@click.command()
@options.index_argument
@options.json_flag
def check(path: str, as_json: bool) -> None:
    """Verify every checksum, bound and statistic.

    The exit status is 1 if the index is damaged.
    """
    with Index.open(path, readonly=True) as index:
        found = index.check()
    report(
        as_json,
        found._asdict(),
        f"{path} is sound: {counted(found.documents, 'document')}, {counted(found.postings, 'posting')}, "
        f"{counted(found.segments, 'segment')}.",
    )


@click.command()
@options.index_argument
@click.argument("destination", shell_complete=options.complete_folders)
@options.json_flag
def backup(path: str, destination: str, as_json: bool) -> None:
    """Copy the index to a new folder, while others use it."""
    with Index.open(path, readonly=True) as index:
        index.backup(destination)
    report(as_json, {"path": destination}, f"Copied {path} to {destination}.")


@click.command()
@options.index_argument
@options.timeout_flag
@options.json_flag
def compact(path: str, timeout: float, as_json: bool) -> None:
    """Give unused disk space back.

    It is refused while another process has the index open.
    """
    with Index.open(path) as index:
        freed = index.compact(timeout=timeout)
    report(as_json, {"freed_bytes": freed}, f"Gave back {counted(freed, 'byte')}.")


VERBS = optimize, check, backup, compact
