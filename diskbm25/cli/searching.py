"""Verbs that run a query."""

from typing import Any

import click

from .. import Index
from ..display import with_documents
from . import options
from .evaluating import RUN_FLAGS, run_flags
from .hits import show_hits
from .options import given, make_query
from .output import counted, report, say, say_json, say_table
from .runs import print_run

Terms = tuple[tuple[str, float], ...]

_query_words = click.argument("words", metavar="QUERY...", nargs=-1)
page_flags = options.together(
    click.option("-k", type=int, default=10, metavar="N", help="How many hits (default 10)."),
    click.option("--offset", type=int, default=0, metavar="N", help="Pass over this many hits first."),
    click.option("--width", type=click.IntRange(1), default=200, metavar="N", help="A snippet's length (default 200)."),
)


@click.command()
@options.index_argument
@_query_words
@page_flags
@options.term_flag
@options.narrowing_flags
@options.ranking_flags
@run_flags
@options.json_flag
def search(
    path: str, words: tuple[str, ...], terms: Terms, k: int, offset: int, width: int, as_json: bool, **flags: Any
) -> None:
    """Print the best documents for a query, or for a file of them.

    A query is plain text, with no syntax. Put -- before one that starts with a dash.
    """
    flags = given(flags)
    if "queries" in flags:
        if words or terms:
            raise click.UsageError("give either a query or --queries")
        print_run(path, flags.pop("queries"), k, offset, as_json, **flags)
        return
    if misplaced := flags.keys() & RUN_FLAGS:
        raise click.UsageError(f"--{min(misplaced)} goes with --queries")
    query = make_query(words, terms)
    with Index.open(path, readonly=True) as index, index.snapshot() as snapshot:
        hits = snapshot.search(query, k, offset=offset, documents=False, **flags)
        show_hits(snapshot, with_documents(snapshot, hits), query, offset, width, as_json)


@click.command()
@options.index_argument
@click.argument("id")
@page_flags
@click.option("--terms", type=int, metavar="N", help="How many of its terms to search for (default 25).")
@options.narrowing_flags
@options.ranking_flags
@options.json_flag
def similar(path: str, id: str, k: int, offset: int, width: int, as_json: bool, **flags: Any) -> None:
    """Print the documents most like a given one."""
    with Index.open(path, readonly=True) as index, index.snapshot() as snapshot:
        hits = snapshot.similar(id, k, offset=offset, documents=False, **given(flags))
        show_hits(snapshot, with_documents(snapshot, hits), {}, offset, width, as_json)


@click.command()
@options.index_argument
@_query_words
@options.term_flag
@options.narrowing_flags
@options.json_flag
def count(path: str, words: tuple[str, ...], terms: Terms, as_json: bool, **flags: Any) -> None:
    """Print how many hits a query has."""
    query = make_query(words, terms)
    with Index.open(path, readonly=True) as index:
        number = index.count(query, **given(flags))
    report(as_json, {"count": number}, str(number))


@click.command()
@options.index_argument
@click.argument("query")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@options.term_flag
@options.ranking_flags
@options.json_flag
def score(path: str, query: str, ids: tuple[str, ...], terms: Terms, as_json: bool, **flags: Any) -> None:
    """Print given documents' scores, in the order given."""
    with Index.open(path, readonly=True) as index:
        scores = list(zip(ids, index.score(make_query([query], terms), ids, **given(flags)), strict=True))
    if as_json:
        say_json({"scores": [{"id": id, "score": value} for id, value in scores]})
    else:
        say_table(scores)


@click.command()
@options.index_argument
@click.argument("query")
@click.argument("id")
@options.term_flag
@options.ranking_flags
@options.json_flag
def explain(path: str, query: str, id: str, terms: Terms, as_json: bool, **flags: Any) -> None:
    """Print a document's score, term by term."""
    with Index.open(path, readonly=True) as index:
        why = index.explain(make_query([query], terms), id, **given(flags))
    if as_json:
        say_json({**why._asdict(), "terms": [share._asdict() for share in why.terms]})
        return
    say(
        f"{why.id} scores {why.score:.4f}. Its length is {why.length:,}; "
        f"the average of {counted(why.documents, 'document')} is {why.average_length:.1f}."
    )
    say_table([("term", "weight", "tf", "df", "idf", "share"), *why.terms])


VERBS = search, similar, count, score, explain
