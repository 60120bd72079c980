cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..base.buffers cimport Buffer
from ..base.strings cimport Strings

# An expansion is one term of one word. With positions, it has these marks below its offset in the word.
cdef enum:
    USUAL = 1  # It is written as its term's usual form, which is the first that came.
    OTHER = 2  # It is written as another form.
    COUNTED = 4  # It adds to its document's length.
    MARK_BITS = 3


@cython.final
cdef class Vocabulary:
    cdef bint has_positions
    cdef Strings keys  # the lexicon's: terms, stop words, filter values and forms, which are words as written
    cdef uint32_t* order  # of the keys, once they are sorted
    cdef Buffer starts, advances  # each word's first expansion, and how many positions the word takes
    cdef Buffer terms, forms, offsets  # each expansion's
    cdef Buffer partners  # each term's usual form, and each form's term
    cdef Buffer queued_terms, queued_forms  # They wait here, to be numbered many at a time.
    cdef uint64_t cells  # The occurrences of the words defined so far take so many cells.

    cdef size_t memory(self) noexcept
    cdef void recount(self, const uint32_t* word_counts) noexcept
    cdef void add_cells(self, const uint32_t* word_counts, size_t words, uint32_t* by_key) noexcept nogil
