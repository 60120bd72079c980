"""`diskbm25 optimize` merges an index's segments."""

import click

from ... import Index
from .. import options
from ..output import counted, report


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
