"""Hits as people read them: rank, id, score and a highlighted snippet."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

import click

from .. import Hit, Settings
from ..frontend.snippets import Highlighter, Snippet, snippet
from .output import harmless, note, on_terminal, say_json_list

_SPACES = re.compile(r"[ \t\r\n]+")  # Other control characters are shown as escapes.


def show_hits(
    settings: Settings,
    hits: Iterable[Hit],
    highlighter: Callable[[], Highlighter],
    offset: int,
    as_json: bool,
    weights: Mapping[str, float] | None = None,
) -> None:
    """`highlighter` is called once, and only if a snippet is needed. Snippets come from the fields with `weights`."""
    if as_json:
        say_json_list({}, "hits", (hit._asdict() for hit in hits))
        return
    mark, rank = cache(highlighter), offset
    names = [name for name in settings.fields if weights is None or weights.get(name)]
    colour = on_terminal() and not os.environ.get("NO_COLOR")
    for rank, hit in enumerate(hits, offset + 1):
        found = snippet(settings, hit.document or {}, mark(), names=names, spaces=_SPACES)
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
