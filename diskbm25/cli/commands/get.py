"""`diskbm25 get` prints a stored document."""

import click

from ... import DocumentNotFound, Index
from .. import options
from ..output import say_json


@click.command()
@options.index_argument
@click.argument("id")
@options.json_flag
def get(path: str, id: str, as_json: bool) -> None:
    """Print a stored document."""
    with Index.open(path, readonly=True) as index:
        document = index.get(id)
    if document is None:
        raise DocumentNotFound(f"no document has the id {id!r:.80}")
    say_json(document, indent=None if as_json else 2)
