"""Hits as people read them: rank, id, score and a highlighted snippet."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

import click

from .. import Hits, Index
from .output import harmless, note, on_terminal, say_json

_SPACE = re.compile(r"[ \t\r\n]+")


def show_hits(index: Index, hits: Hits, query: Mapping[str, float], offset: int, width: int, as_json: bool) -> None:
    if as_json:
        say_json({"hits": [hit._asdict() for hit in hits]})
        return
    if not hits:
        note("No hits.")
    colour = on_terminal() and not os.environ.get("NO_COLOR")
    for rank, hit in enumerate(hits, offset + 1):
        id, snippet = harmless(hit.id), "".join(_snippet(index, hit.document or {}, query, width))
        if on_terminal():
            heading = f"{rank:>2}. {click.style(id, bold=True)}  {click.style(f'{hit.score:.4f}', dim=True)}"
            click.echo(f"{heading}\n    {snippet}" if snippet else heading, color=colour)
        else:
            click.echo(f"{rank}\t{id}\t{hit.score:.4f}\t{snippet}", color=False)


def _snippet(index: Index, document: Mapping[str, Any], query: Mapping[str, float], width: int) -> Iterator[str]:
    fields = (_one_line(document.get(field)) for field in index.settings.fields)
    text = " | ".join(filter(None, fields))
    found, at = index.highlight(text, query, width=width), 0
    yield "…" if found.snippet_start > 0 else ""
    for start, end in found.snippet_spans:
        yield harmless(found.snippet[at:start])
        yield click.style(harmless(found.snippet[start:end]), fg="red", bold=True)
        at = end
    yield harmless(found.snippet[at:])
    yield "…" if found.snippet_end < len(text) else ""


def _one_line(value: Any) -> str:
    text = value if isinstance(value, str) else ", ".join(filter(None, value or ()))
    return _SPACE.sub(" ", text).strip()
