"""Where a query's terms are in a text, and the stretch of it that shows them best."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..analysis import Match

Span = tuple[int, int]
_LONGEST_WORD = 20  # how far a snippet's end may retreat to a space


class Highlight(NamedTuple):
    spans: list[Span]  # text[start:end] is a match; they ascend and do not touch
    snippet: str  # text[snippet_start:snippet_end]
    snippet_start: int
    snippet_end: int
    snippet_spans: list[Span]  # of the snippet


def highlight(text: str, matches: Iterable[Match], width: int) -> Highlight:
    spans: list[Span] = []
    densest = _densest(_noting(matches, spans), width)
    if len(text) <= width:
        return Highlight(spans, text, 0, len(text), spans.copy())
    low, high = _widen(text, *densest, width)
    shown = [(max(start, low) - low, min(end, high) - low) for start, end in spans if start < high and end > low]
    return Highlight(spans, text[low:high], low, high, shown)


def _noting(matches: Iterable[Match], spans: list[Span]) -> Iterator[Match]:
    """Passes the matches on, so that they need not all be held, and merges their places into `spans`."""
    for match in matches:
        start, end, _ = match
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
        yield match


def _densest(matches: Iterable[Match], width: int) -> Span:
    """The first stretch within `width` that has the most distinct terms, and then the most matches."""
    window: deque[Match] = deque()
    inside: dict[str, int] = {}
    best, span = (0, 0), (0, 0)
    for match in matches:
        _, end, term = match
        window.append(match)
        inside[term] = inside.get(term, 0) + 1
        while len(window) > 1 and end - window[0][0] > width:
            _, _, gone = window.popleft()
            inside[gone] -= 1
            if not inside[gone]:
                del inside[gone]
        if (len(inside), len(window)) > best:
            best, span = (len(inside), len(window)), (window[0][0], min(end, window[0][0] + width))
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
