"""Where a query's terms are in a text, and the stretch of it that shows them best."""

from collections.abc import Iterable
from typing import NamedTuple

from ..analysis import Match
from ..errors import InvalidArgument
from ..kernel.ranking.snippets import best_snippet

Span = tuple[int, int]


class Highlight(NamedTuple):
    spans: list[Span]  # text[start:end] is a match; they ascend and do not touch
    snippet: str  # text[snippet_start:snippet_end]
    snippet_start: int
    snippet_end: int
    snippet_spans: list[Span]  # of the snippet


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
