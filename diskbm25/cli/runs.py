"""The hits of a file of queries, as a TREC run or as JSON Lines."""

from typing import Any, cast

import click

from .. import Reader
from ..evaluation import read_queries, search_queries, trec_lines
from .hits import fetches_with_search, say_hits_json
from .output import note, say_json
from .places import Opener


def print_run(
    opened: Opener,
    queries: str,
    k: int,
    offset: int,
    as_json: bool,
    *,
    tag: str = "diskbm25",
    documents: bool = False,
    encoding: str | None = None,
    **flags: Any,
) -> None:
    if documents and not as_json:
        raise click.UsageError("a TREC run has no room for --documents; add --json")
    if "sort" in flags and not as_json:
        raise click.UsageError("programs read a TREC run in order of score, so --sort would be lost; add --json")
    with opened() as reader:
        wanted, found = read_queries(queries, encoding=encoding), False
        flags.update(offset=offset, documents=fetches_with_search(reader, documents))
        for query, hits in search_queries(cast(Reader, reader), wanted, k, **flags):
            found = found or len(hits) > 0
            facts = {"id": query.id, "text": query.text}
            if documents:
                say_hits_json(facts, reader, hits)
            elif as_json:
                say_json({**facts, "hits": [{"id": hit.id, "score": hit.score} for hit in hits]})
            else:
                click.echo(trec_lines(query.id, hits, tag, offset + 1).encode(), nl=False)
    if not found:
        note("Warning: no query had any hits. In a table with no header, the id comes first and then the text")
