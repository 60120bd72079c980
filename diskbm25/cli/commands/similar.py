"""`diskbm25 similar` finds the documents most like a given one."""

from typing import Any

import click

from .. import options
from ..hits import fetches_with_search, show_hits
from ..options import given
from ..places import Opener, reader_argument
from ..previews import Previewer


@click.command()
@reader_argument
@click.argument("id")
@options.page_flags
@click.option("--terms", type=int, metavar="N", help="How many of its terms to search for (default 25).")
@options.fields_flag
@options.narrowing_flags
@options.ranking_flags
@options.ordering_flags
@options.json_flag
def similar(opened: Opener, id: str, k: int, offset: int, width: int, as_json: bool, **flags: Any) -> None:
    """Print the documents most like a given one."""
    flags = given(flags)
    with opened() as reader:
        hits = reader.similar(id, k, offset=offset, documents=fetches_with_search(reader, as_json), **flags)
        show_hits(reader, hits, Previewer(None, width, flags), offset, as_json)
