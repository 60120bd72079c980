"""Where a query's terms are in a text, and the stretch of it that shows them best."""

from collections.abc import Collection
from typing import NamedTuple

from ..analysis import Analyzer, Match

Span = tuple[int, int]
_LONGEST_WORD = 20  # how far a snippet's end may retreat to a space


class Highlight(NamedTuple):
    spans: list[Span]  # text[start:end] is a match; they ascend and do not touch
    snippet: str  # text[snippet_start:snippet_end]
    snippet_start: int
    snippet_end: int
    snippet_spans: list[Span]  # of the snippet


def highlight(analyzer: Analyzer, text: str, terms: Collection[str], width: int) -> Highlight:
    matches = sorted(analyzer.matches(text, terms))
    spans: list[Span] = []
    for start, end, _ in matches:
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    if len(text) <= width:
        return Highlight(spans, text, 0, len(text), spans.copy())
    low, high = _widen(text, *_densest(matches, width), width)
    shown = [(max(start, low) - low, min(end, high) - low) for start, end in spans if start < high and end > low]
    return Highlight(spans, text[low:high], low, high, shown)


def _densest(matches: list[Match], width: int) -> Span:
    """The first stretch within `width` that has the most distinct terms, and then the most matches."""
    inside: dict[str, int] = {}
    best, span, first = (0, 0), (0, 0), 0
    for last, (_, end, term) in enumerate(matches):
        inside[term] = inside.get(term, 0) + 1
        while first < last and end - matches[first][0] > width:
            inside[matches[first][2]] -= 1
            if not inside[matches[first][2]]:
                del inside[matches[first][2]]
            first += 1
        if (len(inside), last - first) > best:
            best, span = (len(inside), last - first), (matches[first][0], min(end, matches[first][0] + width))
    return span


def _widen(text: str, start: int, end: int, width: int) -> Span:
    """Add context, a third of it before, and cut at spaces where there are any."""
    low = 0 if end <= width * 2 // 3 else max(0, min(start - (width - (end - start)) // 3, len(text) - width))
    high = min(len(text), low + width)
    if low > 0:
        low = next((at for at in range(low, min(start, low + _LONGEST_WORD) + 1) if text[at - 1].isspace()), low)
    if high < len(text):
        high = next((at for at in range(high, max(end, high - _LONGEST_WORD) - 1, -1) if text[at].isspace()), high)
    return low, high
