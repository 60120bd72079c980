"""`diskbm25 count` counts a query's hits."""

from typing import Any

import click

from .. import options
from ..options import Terms, given, query_or_all
from ..output import report
from ..places import Opener, reader_argument


@click.command()
@reader_argument
@options.query_argument
@options.all_flag
@options.term_flag
@options.wording_flags
@options.narrowing_flags
@options.group_flag
@options.json_flag
def count(opened: Opener, words: tuple[str, ...], everything: bool, terms: Terms, as_json: bool, **flags: Any) -> None:
    """Print how many hits a query has, or with --group-by how many groups."""
    query = query_or_all(words, terms, everything, flags)
    with opened() as reader:
        number = reader.count(query, **given(flags))
    report(as_json, {"count": number}, str(number))
