# cython: wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Chooses the stretch of a text that shows a query's matches best."""

cimport cython
from cpython.unicode cimport Py_UNICODE_ISSPACE
from libc.stdlib cimport free
from libc.string cimport memmove

from ..base.buffers cimport Buffer, append, grow_zeroed

cdef enum:
    LONGEST_WORD = 20  # how far a snippet's end may retreat to a space

cdef struct Stretch:
    Py_ssize_t start, end

cdef struct Entry:
    Py_ssize_t start, term


@cython.final
cdef class Window:
    """The latest matches: how many there are, and how many distinct terms they have. Terms go by number."""

    cdef Buffer entries  # Those before `first` have left.
    cdef Buffer counts  # a Py_ssize_t a term
    cdef Py_ssize_t first, matches, terms

    def __dealloc__(self):
        free(self.entries.data)
        free(self.counts.data)

    cdef Entry* oldest(self) noexcept:
        return <Entry*>self.entries.data + self.first

    cdef int push(self, Entry entry) except -1:
        if self.first > self.matches:
            self.entries.size = self.matches * sizeof(Entry)
            memmove(self.entries.data, self.oldest(), self.entries.size)
            self.first = 0
        append(&self.entries, &entry, sizeof(Entry))
        grow_zeroed(&self.counts, (entry.term + 1) * sizeof(Py_ssize_t))
        self.count(entry.term, 1)
        return 0

    cdef void pop(self) noexcept:
        self.count(self.oldest().term, -1)
        self.first += 1

    cdef void count(self, Py_ssize_t term, Py_ssize_t change) noexcept:
        cdef Py_ssize_t* count = <Py_ssize_t*>self.counts.data + term
        self.terms += (count[0] + change > 0) - (count[0] > 0)
        self.matches += change
        count[0] += change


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
    cdef Window window = Window.__new__(Window)
    cdef dict numbers = {}
    for start, end, term in matches:
        add_span(spans, start, end)
        window.push(Entry(start, numbers.setdefault(term, len(numbers))))
        while window.matches > 1 and end - window.oldest().start > width:
            window.pop()
        if window.terms > most_terms or (window.terms == most_terms and window.matches > most_matches):
            first = window.oldest().start
            most_terms, most_matches, best = window.terms, window.matches, Stretch(first, min(end, first + width))
    return best


cdef int add_span(list spans, Py_ssize_t start, Py_ssize_t end) except -1:
    """Appends a span, or joins it to the last one if they touch."""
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
