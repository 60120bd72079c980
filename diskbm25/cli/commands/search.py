"""`diskbm25 search` ranks documents for a query, or for a file of them."""

from functools import partial
from typing import Any

import click

from ... import Index
from ...frontend.hits import with_documents
from ...frontend.snippets import highlighter
from .. import options
from ..corrections import offer_correction
from ..hits import show_hits
from ..options import Terms, given, make_query
from ..runs import print_run
from .eval import RUN_FLAGS, run_flags


@click.command()
@options.index_argument
@options.query_argument
@options.page_flags
@options.term_flag
@options.wording_flags
@options.narrowing_flags
@options.ranking_flags
@run_flags
@options.json_flag
def search(
    path: str, words: tuple[str, ...], terms: Terms, k: int, offset: int, width: int, as_json: bool, **flags: Any
) -> None:
    """Print the best documents for a query, or for a file of them.

    Without --syntax, a query is plain text. Put -- before one that starts with a dash.
    """
    flags = given(flags)
    if "queries" in flags:
        if words or terms:
            raise click.UsageError("give either a query or --queries")
        print_run(path, flags.pop("queries"), k, offset, as_json, **flags)
        return
    if misplaced := flags.keys() & RUN_FLAGS:
        raise click.UsageError(f"--{min(misplaced)} goes with --queries")
    query = make_query(words, terms, flags)
    with Index.open(path, readonly=True) as index, index.snapshot() as snapshot:
        hits = snapshot.search(query, k, offset=offset, documents=False, **flags)
        marking = partial(highlighter, snapshot, query, width, **options.wording(flags))
        show_hits(snapshot.settings, with_documents(snapshot, hits), marking, offset, as_json, flags.get("fields"))
        if not hits and k and not offset:
            offer_correction(snapshot.settings, snapshot.suggest, " ".join(words), "syntax" in flags)
