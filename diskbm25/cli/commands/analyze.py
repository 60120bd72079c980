"""`diskbm25 analyze` shows a text's terms."""

import click

from ... import Index
from .. import options
from ..output import report


@click.command()
@options.index_argument
@options.text_argument
@options.json_flag
def analyze(path: str, text: tuple[str, ...], as_json: bool) -> None:
    """Print the terms that a text is indexed and searched by."""
    with Index.open(path, readonly=True) as index:
        terms = index.analyze(text)
    report(as_json, {"terms": terms}, " ".join(terms))
