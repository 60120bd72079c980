"""`diskbm25 count` counts a query's hits."""

from typing import Any

import click

from ... import Index
from .. import options
from ..options import Terms, given, make_query
from ..output import report


@click.command()
@options.index_argument
@options.query_argument
@options.term_flag
@options.wording_flags
@options.narrowing_flags
@options.json_flag
def count(path: str, words: tuple[str, ...], terms: Terms, as_json: bool, **flags: Any) -> None:
    """Print how many hits a query has."""
    query = make_query(words, terms, flags)
    with Index.open(path, readonly=True) as index:
        number = index.count(query, **given(flags))
    report(as_json, {"count": number}, str(number))
