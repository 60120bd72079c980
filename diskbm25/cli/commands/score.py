"""`diskbm25 score` scores given documents."""

from typing import Any

import click

from .. import options
from ..options import Terms, given, make_query
from ..output import say_json, say_table
from ..places import Opener, reader_argument


@click.command()
@reader_argument
@click.argument("query")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@options.term_flag
@options.wording_flags
@options.ranking_flags
@options.json_flag
def score(opened: Opener, query: str, ids: tuple[str, ...], terms: Terms, as_json: bool, **flags: Any) -> None:
    """Print given documents' scores, in the order given."""
    with opened() as reader:
        scores = list(zip(ids, reader.score(make_query([query], terms, flags), ids, **given(flags)), strict=True))
    if as_json:
        say_json({"scores": [{"id": id, "score": value} for id, value in scores]})
    else:
        say_table(scores)
