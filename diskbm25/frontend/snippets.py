"""The stretch of a document's text that shows a query best."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..nesting import value_at
from ..reader import Reader
from .hits import field_text

_SPACES = re.compile(r"\s+")


class Snippet(NamedTuple):
    """One line of text, with an ellipsis wherever it was cut, and the spans of it that match the query."""

    text: str
    highlights: list[tuple[int, int]]


def snippet(
    reader: Reader,
    document: Mapping[str, Any],
    terms: list[str],
    width: int,
    *,
    reach: int | None = None,
    spaces: re.Pattern[str] = _SPACES,
) -> Snippet:
    """It is sought in the first `reach` characters of the searched fields, where `spaces` become one space."""
    settings, most = reader.settings, None if reach is None else 2 * reach
    fields = (field_text(value_at(document, name, settings.rules))[:most] for name in settings.fields)
    text = " | ".join(filter(None, (spaces.sub(" ", field).strip() for field in fields)))
    found = reader.highlight(text[:reach], terms, width=width)
    before, after = "…" * (found.snippet_start > 0), "…" * (found.snippet_end < len(text))
    highlights = [(start + len(before), end + len(before)) for start, end in found.snippet_spans]
    return Snippet(before + found.snippet + after, highlights)
