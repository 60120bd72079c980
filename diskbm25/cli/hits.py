"""Hits as people read them: rank, id, score and a highlighted snippet."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping

import click

from .. import Hit, Reader
from ..frontend.hits import analysed
from ..frontend.snippets import Snippet, snippet
from .output import harmless, note, on_terminal, say_json_list

_SPACES = re.compile(r"[ \t\r\n]+")  # Other control characters are shown as escapes.


def show_hits(
    reader: Reader, hits: Iterable[Hit], query: Mapping[str, float], offset: int, width: int, as_json: bool
) -> None:
    if as_json:
        say_json_list({}, "hits", (hit._asdict() for hit in hits))
        return
    terms, rank = analysed(reader, list(query)), offset
    colour = on_terminal() and not os.environ.get("NO_COLOR")
    for rank, hit in enumerate(hits, offset + 1):
        found = snippet(reader, hit.document or {}, terms, width, spaces=_SPACES)
        id, text = harmless(hit.id), "".join(_styled(found))
        if on_terminal():
            heading = f"{rank:>2}. {click.style(id, bold=True)}  {click.style(f'{hit.score:.4f}', dim=True)}"
            click.echo(f"{heading}\n    {text}" if text else heading, color=colour)
        else:
            click.echo(f"{rank}\t{id}\t{hit.score:.4f}\t{text}", color=False)
    if rank == offset:
        note("No hits.")


def _styled(found: Snippet) -> Iterator[str]:
    at = 0
    for start, end in found.highlights:
        yield harmless(found.text[at:start])
        yield click.style(harmless(found.text[start:end]), fg="red", bold=True)
        at = end
    yield harmless(found.text[at:])
