"""`diskbm25 explain` breaks a score down by term."""

from typing import Any

import click

from .. import options
from ..options import Terms, given, make_query
from ..output import counted, say, say_json, say_table
from ..places import Opener, reader_argument


@click.command()
@reader_argument
@click.argument("query")
@click.argument("id")
@options.term_flag
@options.wording_flags
@options.ranking_flags
@options.json_flag
def explain(opened: Opener, query: str, id: str, terms: Terms, as_json: bool, **flags: Any) -> None:
    """Print a document's score, term by term."""
    with opened() as reader:
        why = reader.explain(make_query([query], terms, flags), id, **given(flags))
    if as_json:
        say_json({**why._asdict(), "terms": [share._asdict() for share in why.terms]})
        return
    say(
        f"{why.id} scores {why.score:.4f}. Its length is {why.length:,}; "
        f"the average of {counted(why.documents, 'document')} is {why.average_length:.1f}."
    )
    say_table([("term", "weight", "tf", "df", "idf", "share"), *why.terms])
