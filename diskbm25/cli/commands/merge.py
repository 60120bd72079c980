"""`diskbm25 merge` makes one index of several."""

import click

from .. import options
from ..output import counted, report


@click.command("merge")
@click.argument("destination", shell_complete=options.complete_folders)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, shell_complete=options.complete_folders)
@click.option("--memory-mb", type=float, default=256, help="As for index (default 256); a merge needs far less.")
@options.json_flag
def merge_indexes(destination: str, sources: tuple[str, ...], memory_mb: float, as_json: bool) -> None:
    """Combine indexes into a new one.

    The later SOURCE wins a repeated id.
    """
    from ... import merge  # This loads the code that writes, which verbs that only read do without.

    made = merge(sources, destination, memory_mb=memory_mb)
    replaced = f" ({made.replaced:,} more gave way to a later one with the same id)" if made.replaced else ""
    report(as_json, made._asdict(), f"Merged {counted(made.documents, 'document')} into {destination}{replaced}.")
