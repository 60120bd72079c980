"""Hits with the stretch of their text that shows the query best."""

from collections.abc import Iterator

from .. import Hit, Hits, Reader, Tokens
from . import limits, messages


def shown(reader: Reader, hits: Hits, query: str, page: messages.Page) -> Iterator[messages.Hit]:
    """Fetches each document only when its hit is reached, so the reader must be the snapshot that ranked them."""
    fetching = page.documents and reader.settings.store
    terms = distinct_terms(reader, query if fetching and page.width and hits else "")
    for id, score, _ in hits:
        yield _with_snippet(reader, Hit(id, score, reader.get(id) if fetching else None), terms, page.width)


def distinct_terms(reader: Reader, text: str) -> Tokens:
    """A query that costs little each time that it is used, however long its text."""
    return Tokens(dict.fromkeys(reader.analyze(text)))


def _with_snippet(reader: Reader, hit: Hit, terms: Tokens, width: int) -> messages.Hit:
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
        value = document.get(field)
        text = value if isinstance(value, str) else ", ".join(filter(None, value or ()))
        if words := text[: 2 * limits.SNIPPET_SOURCE].split():
            yield " ".join(words)
