"""`diskbm25 backup` copies an index that is in use."""

import click

from ... import Index
from .. import options
from ..output import report


@click.command()
@options.index_argument
@click.argument("destination", shell_complete=options.complete_folders)
@options.json_flag
def backup(path: str, destination: str, as_json: bool) -> None:
    """Copy the index to a new folder, while others use it."""
    with Index.open(path, readonly=True) as index:
        index.backup(destination)
    report(as_json, {"path": destination}, f"Copied {path} to {destination}.")
