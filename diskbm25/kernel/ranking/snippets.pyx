# cython: wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Chooses the stretch of a text that shows a query's matches best."""

from cpython.unicode cimport Py_UNICODE_ISSPACE

from collections import deque

cdef enum:
    LONGEST_WORD = 20  # how far a snippet's end may retreat to a space

cdef struct Stretch:
    Py_ssize_t start, end


def best_snippet(text, matches, Py_ssize_t width):
    """The fields of a `Highlight`. The matches come in order, and are not all held at once."""
    cdef list spans = [], shown = []
    cdef Stretch snippet = densest(matches, width, spans)
    cdef Py_ssize_t start, end
    if len(text) <= width:
        return spans, text, 0, len(text), spans[:]
    snippet = widened(str.__str__(text), snippet, width)
    for start, end in spans:
        if start < snippet.end and end > snippet.start:
            shown.append((max(start, snippet.start) - snippet.start, min(end, snippet.end) - snippet.start))
    return spans, text[snippet.start : snippet.end], snippet.start, snippet.end, shown


cdef Stretch densest(matches, Py_ssize_t width, list spans) except *:
    """The first stretch within `width` that has the most distinct terms, and then the most matches.

    The matches' places are added to `spans` on the way.
    """
    cdef Stretch best = Stretch(0, 0)
    cdef Py_ssize_t start, end, first, most_terms = 0, most_matches = 0
    cdef dict inside = {}
    window = deque()
    for match in matches:
        start, end, term = match
        add_span(spans, start, end)
        window.append(match)
        inside[term] = inside.get(term, 0) + 1
        first = window[0][0]
        while len(window) > 1 and end - first > width:
            gone = window.popleft()[2]
            inside[gone] -= 1
            if not inside[gone]:
                del inside[gone]
            first = window[0][0]
        if len(inside) > most_terms or (len(inside) == most_terms and len(window) > most_matches):
            most_terms, most_matches, best = len(inside), len(window), Stretch(first, min(end, first + width))
    return best


cdef int add_span(list spans, Py_ssize_t start, Py_ssize_t end) except -1:
    """It joins the last one if they touch."""
    if spans and start <= spans[len(spans) - 1][1]:
        start, last_end = spans.pop()
        end = max(end, <Py_ssize_t>last_end)
    spans.append((start, end))
    return 0


cdef Stretch widened(str text, Stretch core, Py_ssize_t width) except *:
    """Adds context, a third of it before, and cuts at spaces where there are any."""
    cdef Py_ssize_t at, low = 0, high
    if core.end > width * 2 // 3:
        low = max(0, min(core.start - (width - (core.end - core.start)) // 3, len(text) - width))
    high = min(len(text), low + width)
    if low > 0:
        for at in range(low, min(core.start, low + <Py_ssize_t>LONGEST_WORD) + 1):
            if Py_UNICODE_ISSPACE(text[at - 1]):
                low = at
                break
    if high < len(text):
        for at in range(high, max(core.end, high - <Py_ssize_t>LONGEST_WORD) - 1, -1):
            if Py_UNICODE_ISSPACE(text[at]):
                high = at
                break
    return Stretch(low, high)
