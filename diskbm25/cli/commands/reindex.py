"""`diskbm25 reindex` changes an index's settings, or brings it up to date."""

import gc
from typing import Any

import click

from ... import Index
from .. import options
from ..output import counted, report
from ..progress import ProgressBar
from ..settings import changing_flags, take_settings


@click.command()
@options.index_argument
@changing_flags
@click.option("--default-stop-words", is_flag=True, help="Go back to the language's stop words.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark in strings that become numbers.")
@click.option("--date-format", metavar="PATTERN", help="How strings that become dates are written, such as %d/%m/%Y.")
@options.memory_flag
@options.timeout_flag
@options.json_flag
def reindex(path: str, default_stop_words: bool, as_json: bool, **flags: Any) -> None:
    """Change settings, and bring the index up to date.

    It is built again from its stored documents, in one commit, while others read it. Settings that are not given are
    kept. --fields and --filters replace the whole list.
    """
    if default_stop_words and flags["stop_words"] is not None:
        raise click.UsageError("give either --stop-words or --default-stop-words")
    wanted = take_settings(flags)
    if default_stop_words:
        wanted["stop_words"] = None
    gc.set_threshold(100_000)  # A build makes millions of containers and no cycles.
    with Index.open(path) as index, ProgressBar(" documents") as bar:
        bar.start(len(index))
        index.reindex(progress=bar.advance, **flags, **wanted)
        total = len(index)
    report(as_json, {"documents": total}, f"Reindexed {counted(total, 'document')} in {path}.")
