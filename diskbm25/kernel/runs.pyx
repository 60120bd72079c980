# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Cuts a query, or a text to highlight, as the inverter cuts documents."""

cimport cython


@cython.final
cdef class Runs:
    """Remembers what `analyze` gave for up to `capacity` runs of at most `longest` characters."""

    cdef object analyze
    cdef dict known
    cdef Py_ssize_t capacity, longest

    def __cinit__(self, analyze, Py_ssize_t capacity, Py_ssize_t longest):
        self.analyze, self.known, self.capacity, self.longest = analyze, {}, capacity, longest

    def terms(self, text):
        cdef Py_ssize_t end = 0
        cdef list found = []
        cdef str plain = str.__str__(text)  # it may be of a subclass, as NumPy's are
        while run := next_run(plain, &end):
            for term in self.terms_of(run):
                found.append(term)
        return found

    def having(self, text, frozenset wanted not None):
        """The start, text and terms of each run that has a wanted term."""
        cdef Py_ssize_t end = 0
        cdef list found = []
        cdef str plain = str.__str__(text)
        while run := next_run(plain, &end):
            terms = self.terms_of(run)
            for term in terms:
                if term in wanted:
                    found.append((end - len(run), run, terms))
                    break
        return found

    cdef tuple terms_of(self, str run):
        terms = self.known.get(run)
        if terms is None:
            terms = tuple(self.analyze(run))
            if len(run) <= self.longest:
                if len(self.known) >= self.capacity:
                    self.known.clear()
                self.known[run] = terms
        return terms


cdef str next_run(str text, Py_ssize_t* end):
    """The first from `end` on, which moves past it. Empty if there is none."""
    cdef Py_ssize_t start = end[0], size = len(text), at
    while start < size and not in_run(<Py_UCS4>text[start]):
        start += 1
    at = start
    while at < size and in_run(<Py_UCS4>text[at]):
        at += 1
    end[0] = at
    return text[start:at]
