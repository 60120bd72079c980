"""Hits as people read them: rank, id, score and a highlighted snippet."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import click

from .. import Hit, Reader
from ..display import analysed, field_text
from .output import harmless, note, on_terminal, say_json_list

_SPACE = re.compile(r"[ \t\r\n]+")


def show_hits(
    reader: Reader, hits: Iterable[Hit], query: Mapping[str, float], offset: int, width: int, as_json: bool
) -> None:
    if as_json:
        say_json_list({}, "hits", (hit._asdict() for hit in hits))
        return
    terms, rank = analysed(reader, list(query)), offset
    colour = on_terminal() and not os.environ.get("NO_COLOR")
    for rank, hit in enumerate(hits, offset + 1):
        id, snippet = harmless(hit.id), "".join(_snippet(reader, hit.document or {}, terms, width))
        if on_terminal():
            heading = f"{rank:>2}. {click.style(id, bold=True)}  {click.style(f'{hit.score:.4f}', dim=True)}"
            click.echo(f"{heading}\n    {snippet}" if snippet else heading, color=colour)
        else:
            click.echo(f"{rank}\t{id}\t{hit.score:.4f}\t{snippet}", color=False)
    if rank == offset:
        note("No hits.")


def _snippet(reader: Reader, document: Mapping[str, Any], terms: list[str], width: int) -> Iterator[str]:
    fields = (_SPACE.sub(" ", field_text(document.get(field))).strip() for field in reader.settings.fields)
    text = " | ".join(filter(None, fields))
    found, at = reader.highlight(text, terms, width=width), 0
    yield "…" if found.snippet_start > 0 else ""
    for start, end in found.snippet_spans:
        yield harmless(found.snippet[at:start])
        yield click.style(harmless(found.snippet[start:end]), fg="red", bold=True)
        at = end
    yield harmless(found.snippet[at:])
    yield "…" if found.snippet_end < len(text) else ""
