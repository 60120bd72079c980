"""`diskbm25 get` prints a stored document."""

import click

from ... import DocumentNotFound
from .. import options
from ..output import say_json
from ..places import Opener, reader_argument


@click.command()
@reader_argument
@click.argument("id")
@options.json_flag
def get(opened: Opener, id: str, as_json: bool) -> None:
    """Print a stored document."""
    with opened() as reader:
        document = reader.get(id)
    if document is None:
        raise DocumentNotFound(f"no document has the id {id!r:.80}")
    say_json(document, indent=None if as_json else 2)
