"""Where a query's terms are in a text, and the stretch of it that shows them best."""

from collections.abc import Iterable
from typing import NamedTuple

from ..analysis import Match
from ..errors import InvalidArgument
from ..kernel.ranking.snippets import best_snippet

Span = tuple[int, int]


class Highlight(NamedTuple):
    """Where a query matches in a text. A span is the `(start, end)` of a slice.

    Attributes:
        spans: The matches in the text. They ascend, and do not touch.
        snippet: The stretch of the text that shows them best.
        snippet_start: Where it starts in the text.
        snippet_end: Where it ends.
        snippet_spans: The matches in the snippet, counted from its own start.
    """

    spans: list[Span]
    snippet: str
    snippet_start: int
    snippet_end: int
    snippet_spans: list[Span]


def text_list(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise InvalidArgument("highlight_many takes a list of texts; use highlight for one")
    listed = list(texts)
    for text in listed:
        if not isinstance(text, str):
            raise InvalidArgument(f"highlight takes a string, not {text!r:.80}")
    return listed


def highlight(text: str, matches: Iterable[Match], width: int) -> Highlight:
    return tuple.__new__(Highlight, best_snippet(text, matches, width))  # This skips a call in Python.
