"""Hits with the stretch of their text that shows the query best."""

from collections.abc import Iterator

from .. import Hit, Hits, Reader, Snapshot
from ..display import analysed, field_text, with_documents
from . import limits, messages


def shown(snapshot: Snapshot, hits: Hits, query: str, page: messages.Page) -> Iterator[messages.Hit]:
    """The hits that the snapshot ranked, each made only when it is reached."""
    terms = analysed(snapshot, [query] if page.documents and page.width and hits else [])
    for hit in with_documents(snapshot, hits) if page.documents else hits:
        yield _with_snippet(snapshot, hit, terms, page.width)


def _with_snippet(reader: Reader, hit: Hit, terms: list[str], width: int) -> messages.Hit:
    if hit.document is None or not width:
        return messages.Hit(*hit, "", [])
    text = " | ".join(_fields(reader, hit.document))
    found = reader.highlight(text[: limits.SNIPPET_SOURCE], terms, width=width)
    before, after = "…" * (found.snippet_start > 0), "…" * (found.snippet_end < len(text))
    highlights = [(start + len(before), end + len(before)) for start, end in found.snippet_spans]
    return messages.Hit(*hit, before + found.snippet + after, highlights)


def _fields(reader: Reader, document: messages.Document) -> Iterator[str]:
    """Each searched field that has text, on one line."""
    for field in reader.settings.fields:
        if words := field_text(document.get(field))[: 2 * limits.SNIPPET_SOURCE].split():
            yield " ".join(words)
