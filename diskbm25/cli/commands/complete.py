"""`diskbm25 complete` finishes a word."""

import click

from .. import options
from ..output import say_json, say_table
from ..places import Opener, reader_argument


@click.command()
@reader_argument
@options.text_argument
@click.option("-k", type=int, default=10, metavar="N", help="How many words (default 10).")
@options.json_flag
def complete(opened: Opener, text: tuple[str, ...], k: int, as_json: bool) -> None:
    """Print the commonest words that start as the text's last does."""
    with opened() as reader:
        words = reader.complete(" ".join(text), k)
    if as_json:
        say_json({"words": words})
    else:
        say_table([(word,) for word in words])
