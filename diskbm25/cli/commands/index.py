"""`diskbm25 index` adds files and folders to an index."""

import gc
from collections.abc import Iterator
from typing import Any

import click

from ... import system
from ...frontend.remarks import gitignore_advice, skipped_lines
from ...sources import FORMATS, BadInput, Corpus, Loaded, Skipped, load, read
from .. import options
from ..creation import open_or_create
from ..output import counted, note, report
from ..progress import BuildDisplay
from ..settings import creating_flags, take_settings

_NAMES = options.Parsed("name,...", lambda text: [name.strip() for name in text.split(",")])

reading_flags = options.together(
    click.option("--id", metavar="KEY", help="The key that holds each record's id (default: id or _id)."),
    click.option("--number", is_flag=True, help="Give the records the ids 1, 2, 3 and so on."),
    click.option("--number-prefix", metavar="TEXT", help="Put this before each such number."),
    click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), help="Default: by the file's name."),
    click.option("--columns", type=_NAMES, help="The columns of a CSV or TSV file that has no header."),
    click.option("--missing", metavar="TEXT", multiple=True, help="A cell that stands for no value."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark in a table's filter columns."),
    click.option("--date-format", metavar="PATTERN", help="How those columns write dates, such as %d/%m/%Y."),
    options.folder_flags,
    click.option("--skip-bad", is_flag=True, help="Pass over bad records, and count them."),
)


class Paths(click.Argument):
    """Paths whose wildcards are expanded, on systems whose shells leave that to the program."""

    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        return super().type_cast_value(ctx, system.expand_wildcards(value) if isinstance(value, tuple) else value)


@click.command("index")
@options.index_argument
@click.argument(
    "inputs", cls=Paths, metavar="INPUT...", type=click.Path(exists=True, allow_dash=True), nargs=-1, required=True
)
@creating_flags
@reading_flags
@click.option("--commit-every", type=click.IntRange(1), metavar="N", help="Commit each N records, so as to resume.")
@click.option("--restart", is_flag=True, help="Read everything: resume no run, and pass over no unchanged file.")
@options.memory_flag
@options.timeout_flag
@options.json_flag
def index_inputs(path: str, inputs: tuple[str, ...], skip_bad: bool, as_json: bool, **flags: Any) -> None:
    """Add or replace documents, creating INDEX if it is missing.

    Each INPUT is JSON Lines, a JSON array, CSV or TSV (plain, gzipped, or - for standard input), Parquet, a BEIR
    folder, a folder of documents, a library of papers (BibTeX, RIS or CSL-JSON), or TREC's or SMART's documents. They
    land in one commit, or not at all.
    """
    writing = {name: flags.pop(name) for name in ("commit_every", "restart", "memory_mb", "timeout")}
    as_typed = options.given(flags)
    wanted = take_settings(flags)
    skipped: list[Skipped] = []
    gc.set_threshold(100_000)  # A build makes millions of containers and no cycles.
    with BuildDisplay("B") as display:
        on_error = display.skip if skip_bad else None
        reading = {"filters": wanted.get("filters"), **options.given(flags)}
        corpus = read(*inputs, on_error=on_error, on_skip=skipped.append, progress=display.advance, **reading)
        with open_or_create(path, wanted, lambda: choose_fields(corpus), as_typed, corpus.filters()) as (index, new):
            was_empty = len(index) == 0
            loaded = load(index, corpus, on_start=display.start, **writing)
            if new and loaded.skipped and not loaded.added:
                raise BadInput(f"every record was bad ({loaded.skipped:,} in all), so no index was made; see above")
            total, fields = len(index), list(index.settings.fields)
    for line in skipped_lines(skipped):
        note(f"Skipped {line}")
    if loaded.ignore_file:
        note(f"Warning: {gitignore_advice(loaded.ignore_file)}")
    for key in loaded.absent_keys if new else ():
        note(f"Warning: no record has the key {key!r}; check its spelling and letter case")
    if was_empty:
        warn_of_repeats(loaded.replaced)
    facts = {"added": loaded.added, "replaced": loaded.replaced, "documents": total, "fields": fields}
    facts.update({name: count for name, count in loaded._asdict().items() if count and isinstance(count, int)})
    if skipped:
        facts["skipped_files"] = [each._asdict() for each in skipped]
    replaced = f" ({loaded.replaced:,} replaced one with the same id)" if loaded.replaced else ""
    summary = f"Indexed {counted(loaded.added, 'document')}{replaced}; {path} has {total:,}."
    report(as_json, facts, " ".join([summary, *_remarks(loaded)]))


def choose_fields(corpus: Corpus) -> dict[str, int]:
    fields = corpus.for_new_index().weighted_fields()
    names = (name if weight == 1 else f"{name}:{weight}" for name, weight in fields.items())
    note(f"Fields: {', '.join(names)} (from the first records; --fields chooses others)")
    return fields


def warn_of_repeats(repeats: int) -> None:
    if repeats:
        note(f"Warning: {counted(repeats, 'record')} repeated an earlier id; the last with each id was kept")


def _remarks(loaded: Loaded) -> Iterator[str]:
    if loaded.resumed:
        yield f"Resumed after {counted(loaded.resumed, 'record')}."
    if loaded.deleted and not (loaded.files_read or loaded.files_removed):
        yield f"Deleted {counted(loaded.deleted, 'document')} past the input's new end."
    if loaded.skipped:
        yield f"Skipped {counted(loaded.skipped, 'bad record')}."
    files = {
        "read": loaded.files_read,
        "unchanged": loaded.files_unchanged,
        "removed": loaded.files_removed,
        "skipped": loaded.files_skipped,
        "binary and passed over": loaded.files_binary,
    }
    if any(files.values()):
        yield f"Files: {', '.join(f'{count:,} {what}' for what, count in files.items() if count)}."
