"""`diskbm25 frequency` shows how common a text's terms are."""

from collections import Counter
from functools import partial
from itertools import chain

import click

from ... import Reader
from ...frontend.scattering import ask_each
from .. import options
from ..output import say_json, say_table
from ..places import Opener, reader_argument


@click.command()
@reader_argument
@options.text_argument
@options.json_flag
def frequency(opened: Opener, text: tuple[str, ...], as_json: bool) -> None:
    """Print each term's document and collection frequency."""
    with opened() as reader:
        counts = ask_each(reader, partial(_frequencies, text=text))
    dfs, cfs = Counter[str](), Counter[str]()
    for term, df, cf in chain.from_iterable(counts):
        dfs[term] += df
        cfs[term] += cf
    rows = [(term, dfs[term], cfs[term]) for term in dfs]
    if as_json:
        say_json({"terms": [{"term": term, "df": df, "cf": cf} for term, df, cf in rows]})
    else:
        say_table([("term", "df", "cf"), *rows])


def _frequencies(reader: Reader, text: tuple[str, ...]) -> list[tuple[str, int, int]]:
    terms = dict.fromkeys(reader.analyze(text))
    return [(term, reader.document_frequency(term), reader.collection_frequency(term)) for term in terms]
