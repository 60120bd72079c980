"""`diskbm25 similar` finds the documents most like a given one."""

from functools import partial
from typing import Any

import click

from ... import Index
from ...frontend.hits import with_documents
from ...frontend.snippets import highlighter
from .. import options
from ..hits import show_hits
from ..options import given


@click.command()
@options.index_argument
@click.argument("id")
@options.page_flags
@click.option("--terms", type=int, metavar="N", help="How many of its terms to search for (default 25).")
@options.narrowing_flags
@options.ranking_flags
@options.json_flag
def similar(path: str, id: str, k: int, offset: int, width: int, as_json: bool, **flags: Any) -> None:
    """Print the documents most like a given one."""
    with Index.open(path, readonly=True) as index, index.snapshot() as snapshot:
        hits = snapshot.similar(id, k, offset=offset, documents=False, **given(flags))
        marking = partial(highlighter, snapshot, "", width)
        show_hits(snapshot.settings, with_documents(snapshot, hits), marking, offset, as_json)
