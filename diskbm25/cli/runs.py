"""The hits of a file of queries, as a TREC run or as JSON Lines."""

from typing import Any, cast

import click

from .. import Reader
from . import options
from .hits import fetches_with_search, say_hits_json
from .output import note, say_json
from .places import Opener

FILE = click.Path(exists=True, dir_okay=False, allow_dash=True)
query_file_flags = options.together(
    click.option(
        "--query-field",
        type=options.Parsed("name,...", options.items),
        help="The fields of each query to search for, such as title,description (default: a topic's title).",
    ),
    click.option("--encoding", metavar="NAME", help="That of the files that are read (default UTF-8)."),
    click.option("--threads", type=int, metavar="N", help="How many queries to run at once (default 1)."),
)
run_flags = options.together(
    click.option("--queries", type=FILE, help="Run each query in this file, and print a TREC run or JSON Lines."),
    click.option("--tag", metavar="NAME", help="The last column of a TREC run (default diskbm25)."),
    click.option("--documents", is_flag=True, default=None, help="Put the stored documents in a run's JSON Lines."),
    query_file_flags,
)
RUN_FLAGS = "tag", "documents", "encoding", "threads", "query_field"  # These need --queries.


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
    query_field: list[str] | None = None,
    **flags: Any,
) -> None:
    from ..evaluation import read_queries, search_queries, trec_lines  # A single query does without them.

    if documents and not as_json:
        raise click.UsageError("a TREC run has no room for --documents; add --json")
    if "sort" in flags and not as_json:
        raise click.UsageError("programs read a TREC run in order of score, so --sort would be lost; add --json")
    with opened() as reader:
        wanted, found = read_queries(queries, encoding=encoding, field=query_field), False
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
