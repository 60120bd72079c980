"""Hits as programs and as people read them."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

import click

from .. import Hit, Hits, Reader
from ..frontend.hits import presentable, with_documents
from ..frontend.snippets import Snippet
from .output import harmless, note, on_terminal, say_json_list
from .places import Searchable
from .previews import Previewer


def fetches_with_search(reader: Searchable, wanted: bool) -> bool:
    """Shards send the documents with their hits. An index's are fetched later, so that only one is held at a time."""
    return wanted and not isinstance(reader, Reader)


def say_hits_json(facts: dict[str, Any], reader: Searchable, hits: Hits) -> None:
    """Prints hits as JSON. Their search must have been given `fetches_with_search` as its `documents`."""
    whole: Iterable[Hit] = with_documents(reader, hits) if isinstance(reader, Reader) else hits
    say_json_list(facts, "hits", (presentable(hit)._asdict() for hit in whole))


def show_hits(reader: Searchable, hits: Hits, previewer: Previewer, offset: int, as_json: bool) -> None:
    """Prints a page of hits.

    A terminal is not shown scores that are all 0, as they are with no query. A pipe's columns keep their places.
    """
    if as_json:
        say_hits_json({}, reader, hits)
        return
    colour, has_scores = on_terminal() and not os.environ.get("NO_COLOR"), any(hits.scores)
    previews = previewer.previews(reader, hits.ids)
    for rank, (hit, preview) in enumerate(zip(hits, previews, strict=True), offset + 1):
        id, score, text = harmless(hit.id), f"{hit.score:.4f}", "".join(_styled(preview.snippet))
        values = [harmless(f"{key}={value}") for key, value in preview.values.items()]
        if on_terminal():
            scores = [click.style(score, dim=True)] if has_scores else []
            heading = "  ".join([f"{rank:>2}. {click.style(id, bold=True)}", *values, *scores])
            click.echo(f"{heading}\n    {text}" if text else heading, color=colour)
        else:
            click.echo("\t".join([str(rank), id, score, text, *values]), color=False)
    if not hits:
        note("No hits.")


def _styled(found: Snippet) -> Iterator[str]:
    at = 0
    for start, end in found.highlights:
        yield harmless(found.text[at:start])
        yield click.style(harmless(found.text[start:end]), fg="red", bold=True)
        at = end
    yield harmless(found.text[at:])
