"""`diskbm25 search` ranks documents for a query, or for a file of them."""

from typing import Any

import click

from ...query import Expanded
from .. import options
from ..corrections import offer_correction
from ..hits import fetches_with_search, show_hits
from ..options import Terms, given, query_or_all
from ..output import say_json, say_table
from ..places import Opener, reader_argument
from ..previews import Previewer
from ..runs import RUN_FLAGS, print_run, run_flags


@click.command()
@reader_argument
@options.query_argument
@options.all_flag
@options.page_flags
@options.term_flag
@options.wording_flags
@options.narrowing_flags
@options.ranking_flags
@options.ordering_flags
@options.feedback_flags
@click.option("--expanded", is_flag=True, help="Print the query as --feedback expands it, and no hits.")
@run_flags
@options.json_flag
def search(
    opened: Opener,
    words: tuple[str, ...],
    everything: bool,
    terms: Terms,
    k: int,
    offset: int,
    width: int,
    expanded: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Print the best documents for a query, or for a file of them.

    Without --syntax, a query is plain text. Put -- before one that starts with a dash.
    """
    flags = given(flags)
    if "queries" in flags:
        if words or terms or everything:
            raise click.UsageError("give either a query or --queries")
        if expanded:
            raise click.UsageError("--expanded shows one query; give that in place of --queries")
        print_run(opened, flags.pop("queries"), k, offset, as_json, **flags)
        return
    if misplaced := flags.keys() & RUN_FLAGS:
        raise click.UsageError(f"--{min(misplaced).replace('_', '-')} goes with --queries")
    query = query_or_all(words, terms, everything, flags)
    with opened() as reader:
        if expanded:
            _show_expansion(query or {}, reader.expand(query, **flags), as_json)
            return
        hits = reader.search(query, k, offset=offset, documents=fetches_with_search(reader, as_json), **flags)
        show_hits(reader, hits, Previewer(query, width, flags), offset, as_json)
        if words and not hits and k and not offset:
            offer_correction(reader.settings, reader.suggest, " ".join(words), "syntax" in flags)


def _show_expansion(query: dict[str, float], expanded: Expanded, as_json: bool) -> None:
    """The table gives each row's part of the whole weight."""
    own, weight = {text: each for text, each in query.items() if text}, expanded.weight
    if as_json:
        say_json({"query": own, "terms": expanded.terms, "weight": weight})
        return
    added = [("added", term, weight * share) for term, share in expanded.terms.items()]
    say_table([("query", " ".join(own), 1 - weight), *added])
