"""`diskbm25 suggest` corrects a text's spelling."""

import click

from ... import Index
from .. import options
from ..output import note, say, say_json


@click.command()
@options.index_argument
@options.text_argument
@options.json_flag
def suggest(path: str, text: tuple[str, ...], as_json: bool) -> None:
    """Print the text with its unknown words corrected."""
    with Index.open(path, readonly=True) as index:
        suggestion = index.suggest(" ".join(text))
    if as_json:
        say_json({"suggestion": suggestion})
    elif suggestion is None:
        note("No correction.")
    else:
        say(suggestion)
