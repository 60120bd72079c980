# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Cuts a query, or a text to highlight, as the inverter cuts documents."""

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport uint32_t


@cython.final
cdef class Runs:
    """Remembers the terms that `analyze` gave for runs of at most `longest` characters.

    It keeps about `capacity` strings, counting both runs and terms. The terms of a longer run are never kept.
    With `signs`, `C++` and `U.S.A` are one run each.
    """

    cdef object analyze
    cdef dict known
    cdef Py_ssize_t capacity, longest, held
    cdef bint signs

    def __cinit__(self, analyze, Py_ssize_t capacity, Py_ssize_t longest, bint signs=False):
        self.analyze, self.known, self.capacity, self.longest = analyze, {}, capacity, longest
        self.signs = signs

    def cut(self, text):
        """The start and text of each run."""
        cdef Py_ssize_t end = 0
        cdef str plain = str.__str__(text)
        while run := next_run(plain, &end, self.signs):
            yield end - len(run), run

    def terms(self, text):
        cdef Py_ssize_t end = 0
        cdef list found = []
        cdef str plain = str.__str__(text)  # it may be of a subclass, as NumPy's are
        while run := next_run(plain, &end, self.signs):
            for term in self.terms_of(run):
                found.append(term)
        return found

    def stream(self, text):
        """What `terms` gives, one term at a time."""
        cdef Py_ssize_t end = 0
        cdef str plain = str.__str__(text)
        while run := next_run(plain, &end, self.signs):
            for term in self.terms_of(run):
                yield term

    def having(self, text, frozenset wanted not None):
        """The start, text and terms of each run that has a wanted term.

        A long run is given unread, with None for its terms.
        """
        cdef Py_ssize_t end = 0
        cdef str plain = str.__str__(text)
        while run := next_run(plain, &end, self.signs):
            if len(run) > self.longest:
                yield end - len(run), run, None
                continue
            terms = self.terms_of(run)
            for term in terms:
                if term in wanted:
                    yield end - len(run), run, terms
                    break

    cdef object terms_of(self, str run):
        if len(run) > self.longest:
            return self.analyze(run)
        terms = self.known.get(run)
        if terms is None:
            terms = tuple(self.analyze(run))
            if self.held >= self.capacity:
                self.known.clear()
                self.held = 0
            self.held += 1 + len(terms)
            self.known[run] = terms
        return terms


cdef str next_run(str text, Py_ssize_t* end, bint signs):
    """The first from `end` on, which moves past it. Empty if there is none."""
    cdef Py_ssize_t start = end[0], size = len(text), at
    while start < size and not in_run(<Py_UCS4>text[start], signs):
        start += 1
    at = start
    while at < size and (in_run(<Py_UCS4>text[at], signs) or signs and is_inner_dot(text, at)):
        at += 1
    end[0] = at
    return text[start:at]


cdef inline bint is_inner_dot(str text, Py_ssize_t at) noexcept:
    """Whether this character, which follows one of a run, is a dot between two letters."""
    if <Py_UCS4>text[at] != "." or at + 1 == len(text):
        return False
    return may_be_letter(<Py_UCS4>text[at - 1]) and may_be_letter(<Py_UCS4>text[at + 1])


def count_unspaced(text):
    """How many characters may be of a script that is written without spaces, and so give two terms each."""
    cdef str plain = str.__str__(text)
    cdef int kind = PyUnicode_KIND(plain)
    cdef const void* data = PyUnicode_DATA(plain)
    cdef Py_ssize_t at, count = 0
    cdef uint32_t point
    for at in range(len(plain) if kind > 1 else 0):
        point = PyUnicode_READ(kind, <void*>data, at)
        count += (0x0E00 <= point < 0x1800) | (point >= 0x2F00)
    return count
