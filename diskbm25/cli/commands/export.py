"""`diskbm25 export` writes the stored documents to a file."""

from typing import Any

import click

from ... import Index, Settings, Tokens, system
from ...frontend.helpers import for_json, spell_filters, spell_items, value_at
from ...frontend.settings import has_own_stop_words
from .. import options
from ..destinations import new_file
from ..output import counted, json_text, note, report


@click.command()
@options.index_argument
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@options.where_flag
@options.json_flag
def export(path: str, file: str, where: dict[str, Any] | None, as_json: bool) -> None:
    """Write the stored documents as JSON Lines.

    They go to standard output, or to a new FILE, which is gzipped if its name ends in .gz.
    """
    exported = altered = 0
    with Index.open(path, readonly=True) as index:
        settings, documents = index.settings, index.documents(where)
        with new_file(file) as output:
            for document in documents:
                written = for_json(document)
                output.write(json_text(written).encode() + b"\n")
                exported += 1
                altered += written != document or _has_tokens(document, settings)
    if altered:
        note(
            f"Warning: in {counted(altered, 'document')}, values that JSON lacks (such as Tokens, dates or NaN) "
            "were converted; backup and merge keep them as they are"
        )
    if file != "-":
        flags = _creation_flags(settings)
        format = () if file.removesuffix(".gz").endswith(".jsonl") else ("--format", "json")
        again = system.shell_command(["diskbm25", "index", "NEW", file, *format, *flags])
        facts = {"documents": exported, "flags": flags, "stop_words": settings.stop_words}
        report(as_json, facts, f"Exported {counted(exported, 'document')}. To index them as before: {again}")


def _has_tokens(document: dict[str, Any], settings: Settings) -> bool:
    return any(isinstance(value_at(document, name, settings.rules), Tokens) for name in settings.fields)


def _creation_flags(settings: Settings) -> list[str]:
    flags = {
        "--fields": spell_items(f"{key}:{weight}" for key, weight in settings.fields.items()),
        "--filters": spell_filters(settings.filters),
        "--language": settings.language,
        "--k1": str(settings.k1),
        "--b": str(settings.b),
    }
    if settings.analyzer is not None:
        note(f"Warning: the index has its own analyzer, {settings.analyzer}, which only Python can give to a new one")
    elif has_own_stop_words(settings):
        note("Warning: the index has its own stop words, which `index` needs as --stop-words; --json lists them")
    words = [word for flag, value in flags.items() if value for word in (flag, value)]
    return words + ["--identifiers"] * settings.identifiers + ["--no-positions"] * (not settings.positions)
