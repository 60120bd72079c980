"""`diskbm25 analyze` shows a text's terms."""

from functools import partial

import click

from ... import Reader
from ...frontend.scattering import ask_each
from .. import options
from ..output import report
from ..places import Opener, reader_argument


@click.command()
@reader_argument
@options.text_argument
@options.json_flag
def analyze(opened: Opener, text: tuple[str, ...], as_json: bool) -> None:
    """Print the terms that a text is indexed and searched by."""
    with opened() as reader:
        terms = ask_each(reader, partial(Reader.analyze, text=text))[0]
    report(as_json, {"terms": terms}, " ".join(terms))
