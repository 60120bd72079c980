"""`diskbm25 frequency` shows how common a text's terms are."""

import click

from ... import Index
from .. import options
from ..output import say_json, say_table


@click.command()
@options.index_argument
@options.text_argument
@options.json_flag
def frequency(path: str, text: tuple[str, ...], as_json: bool) -> None:
    """Print each term's document and collection frequency."""
    with Index.open(path, readonly=True) as index, index.snapshot() as snapshot:
        terms = dict.fromkeys(snapshot.analyze(text))
        rows = [(term, snapshot.document_frequency(term), snapshot.collection_frequency(term)) for term in terms]
    if as_json:
        say_json({"terms": [{"term": term, "df": df, "cf": cf} for term, df, cf in rows]})
    else:
        say_table([("term", "df", "cf"), *rows])
