cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..base.buffers cimport Buffer, Slice
from ..codec.lexicon cimport TermCursor

cdef enum:
    LONGEST = 63  # characters in a word whose neighbours are sought
    MOST_EDITS = 2
    DEEPEST = LONGEST + MOST_EDITS + 2

# Bit i of states[d][e] says that the first d characters of `path` are within e edits of the first i of `word`.
cdef struct Automaton:
    uint32_t word[LONGEST]
    uint32_t size, edits
    uint32_t path[DEEPEST]
    uint32_t depth  # So much of the path starts some neighbour, and has its states.
    uint64_t masks[DEEPEST]  # Bit i + 1 is set where the word's character i is that of the path.
    uint64_t ascii_masks[128]  # the same for each of these characters
    uint64_t states[DEEPEST + 1][MOST_EDITS + 1]


@cython.final
cdef class Neighbours:
    cdef Automaton automaton
    cdef Buffer target  # No neighbour that is left has a key below this.
    cdef uint32_t edits  # the edit distance of the neighbour that was found last

    cdef bint find(self, TermCursor* cursor) except -1 nogil


cdef inline Slice word_of(Slice key) noexcept nogil:
    """The word in a WORD_TERM key. If damage has removed the zero that ends it, reading its term finds that out."""
    cdef size_t size = 1
    while size < key.size and key.data[size]:
        size += 1
    return Slice(key.data + 1, size - 1)
