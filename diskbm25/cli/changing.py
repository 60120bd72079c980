"""Verbs that add and remove documents."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import click

from .. import Index, InvalidDocument
from ..sources import BadInput, Corpus, read_words
from . import options
from .creation import open_or_create
from .output import counted, note, progress_bar, report

Document = dict[str, Any]
_INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True)


@click.command("index")
@options.index_argument
@click.argument("files", metavar="FILE...", type=_INPUT, nargs=-1, required=True)
@click.option("--id", "id_key", metavar="KEY", help="The key that holds each record's id (default: id or _id).")
@click.option("--fields", type=options.FIELDS, help="What is searched (default: the first record's text fields).")
@click.option("--filters", type=options.FILTERS, help="What --where may test, such as year:int,tags:str.")
@click.option("--language", metavar="NAME", help="A Snowball language, or none (default english).")
@click.option("--stop-words", type=_INPUT, help="A list of stop words, in place of the language's.")
@click.option("--no-store", is_flag=True, help="Do not keep the documents; hits are then ids and scores.")
@click.option("--k1", type=float, help="Term frequency saturation (default 1.5).")
@click.option("--b", type=float, help="Length normalisation (default 0.75).")
@click.option("--memory-mb", type=float, default=256, help="Memory for postings not yet written (default 256).")
@options.timeout_flag
@options.json_flag
def index_files(
    path: str,
    files: tuple[str, ...],
    id_key: str | None,
    stop_words: str | None,
    no_store: bool,
    memory_mb: float,
    timeout: float,
    as_json: bool,
    **settings: Any,
) -> None:
    """Add or replace documents, creating INDEX if it is missing.

    Each FILE is JSON Lines: plain, gzipped (.gz), or - for standard input. They land in one commit, or not at all.
    """
    settings["store"] = False if no_store else None
    settings["stop_words"] = None if stop_words is None else read_words(stop_words)
    wanted = options.given(settings)
    with progress_bar(files) as progress:
        corpus = Corpus(files, id_key, progress)
        rest = iter(corpus)
        first = list(islice(rest, 1))
        with open_or_create(path, wanted, lambda: _choose_fields(corpus, first, wanted.get("filters", ()))) as opened:
            index, new = opened
            unseen = {*index.settings.fields, *index.settings.filters} if new and first else set()
            try:
                with index.writer(memory_mb, timeout) as writer:
                    writer.add(chain(_ticking_off(unseen, chain(first, rest)), rest))
            except InvalidDocument as error:
                raise corpus.blame(error) from None
            total, fields = len(index), list(index.settings.fields)
    for key in sorted(unseen):
        note(f"Warning: no record has the key {key!r}; check its spelling and letter case")
    replaced = f" ({writer.replaced:,} replaced one with the same id)" if writer.replaced else ""
    report(
        as_json,
        {"added": writer.added, "replaced": writer.replaced, "documents": total, "fields": fields},
        f"Indexed {counted(writer.added, 'document')}{replaced}; {path} has {total:,}.",
    )


def _choose_fields(corpus: Corpus, first: list[Document], filters: Collection[str]) -> list[str]:
    if not first:
        raise BadInput("the input has no records; give --fields to create an empty index")
    keys = corpus.text_keys(first[0])
    if not keys:
        raise corpus.blame("the first record has no text to search; name the fields with --fields")
    fields = [key for key in keys if key not in filters] or keys
    note(f"Fields: {', '.join(fields)} (from the first record; --fields chooses others)")
    return fields


def _ticking_off(unseen: set[str], documents: Iterable[Document]) -> Iterator[Document]:
    """Passes documents on only until every key has been seen, so that the rest pay nothing."""
    for document in documents:
        unseen.difference_update(document)
        yield document
        if not unseen:
            return


@click.command()
@options.index_argument
@click.argument("ids", metavar="[ID]...", nargs=-1)
@options.where_flag
@options.timeout_flag
@options.json_flag
def delete(path: str, ids: tuple[str, ...], where: dict[str, Any] | None, timeout: float, as_json: bool) -> None:
    """Delete documents by id, or by --where."""
    if bool(ids) == (where is not None) or where == {}:
        raise click.UsageError("give either ids, or --where with a filter that is not empty")
    with Index.open(path) as index:
        with index.writer(timeout=timeout) as writer:
            deleted = writer.delete(ids or None, where=where)
        total = len(index)
    report(
        as_json,
        {"deleted": deleted, "documents": total},
        f"Deleted {counted(deleted, 'document')}; {path} has {total:,}.",
    )


VERBS = index_files, delete
