"""The hits of a file of queries, as a TREC run or as JSON Lines."""

from typing import Any

import click

from .. import Index
from ..evaluation import read_queries, search_queries, trec_lines
from ..frontend.hits import with_documents
from .output import note, say_json, say_json_list


def print_run(
    path: str,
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
    with Index.open(path, readonly=True) as index, index.snapshot() as snapshot:
        wanted, found = read_queries(queries, encoding=encoding), False
        for query, hits in search_queries(snapshot, wanted, k, offset=offset, documents=False, **flags):
            found = found or len(hits) > 0
            facts = {"id": query.id, "text": query.text}
            if documents:
                say_json_list(facts, "hits", (hit._asdict() for hit in with_documents(snapshot, hits)))
            elif as_json:
                say_json({**facts, "hits": [{"id": hit.id, "score": hit.score} for hit in hits]})
            else:
                click.echo(trec_lines(query.id, hits, tag, offset + 1).encode(), nl=False)
    if not found:
        note("Warning: no query had any hits. In a table with no header, the id comes first and then the text")
