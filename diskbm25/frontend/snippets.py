"""The stretch of a document's text that shows a query best."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from ..nesting import value_at
from ..query.request import Request
from ..query.terms import Query
from ..reader import Reader
from ..schema.settings import Settings
from ..search.highlight import Highlight, highlight
from .hits import field_text

Highlighter = Callable[[str], Highlight]
_SPACES = re.compile(r"\s+")


class Snippet(NamedTuple):
    """One line of text, with an ellipsis wherever it was cut, and the spans of it that match the query."""

    text: str
    highlights: list[tuple[int, int]]


def highlighter(reader: Reader, query: Query, width: int, **options: Any) -> Highlighter:
    """Does what `reader.highlight` does, but analyses and expands the query only once for any number of texts."""
    request = Request.of(options) if options else None
    matches = reader._ask(query, request, lambda view, plan, prepared: plan.marker(view, prepared))
    return lambda text: highlight(text, matches(text), width)


def snippet(
    settings: Settings,
    document: Mapping[str, Any],
    mark: Highlighter,
    *,
    names: Iterable[str] = (),
    reach: int | None = None,
    spaces: re.Pattern[str] = _SPACES,
) -> Snippet:
    """Finds the best snippet in the first `reach` characters of the named fields, or of all the searched ones.

    Each stretch that `spaces` matches becomes one space.
    """
    most = None if reach is None else 2 * reach
    fields = (field_text(value_at(document, name, settings.rules))[:most] for name in names or settings.fields)
    text = " | ".join(filter(None, (spaces.sub(" ", field).strip() for field in fields)))
    found = mark(text[:reach])
    before, after = "…" * (found.snippet_start > 0), "…" * (found.snippet_end < len(text))
    highlights = [(start + len(before), end + len(before)) for start, end in found.snippet_spans]
    return Snippet(before + found.snippet + after, highlights)
