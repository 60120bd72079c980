"""`diskbm25 suggest` corrects a text's spelling."""

import click

from .. import options
from ..output import note, say, say_json
from ..places import Opener, reader_argument


@click.command()
@reader_argument
@options.text_argument
@options.json_flag
def suggest(opened: Opener, text: tuple[str, ...], as_json: bool) -> None:
    """Print the text with its unknown words corrected."""
    with opened() as reader:
        suggestion = reader.suggest(" ".join(text))
    if as_json:
        say_json({"suggestion": suggestion})
    elif suggestion is None:
        note("No correction.")
    else:
        say(suggestion)
