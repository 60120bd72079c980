"""Hits with the stretch of their text that shows the query best."""

from collections.abc import Iterator

from .. import Hit, Reader
from . import limits, messages


def with_snippet(reader: Reader, hit: Hit, query: str, width: int) -> messages.Hit:
    if hit.document is None or not width:
        return messages.Hit(*hit, "", [])
    text = " | ".join(_fields(reader, hit.document))
    found = reader.highlight(text[: limits.SNIPPET_SOURCE], query, width=width)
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
