cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..base.buffers cimport Buffer
from ..codec.lexicon cimport TermCursor
from ..codec.positions cimport Extent, Positions
from ..codec.postings cimport Cursor, Parked
from ..segments.segment cimport Parts
from .bitmaps cimport Bitmap
from .tree cimport Leaf, Tree
from .window cimport WINDOW

# One word of an alternative, in the segment being searched. It is small, since a prefix may have a great many.
cdef struct Word:
    Parked parked
    Extent extent
    uint32_t count  # of its postings
    uint32_t next  # None of those that are left is below this.
    uint32_t in_window  # an estimate, and 0 only if there are none
    float share  # of an alternative's weight, which its frequency in the window cannot pass

# A cursor that is at work on one word of the alternative being read.
cdef struct Hand:
    Cursor cursor
    Positions positions
    Word* word
    uint32_t at  # in its positions

# What a leaf could bring to the window.
cdef struct Prospect:
    uint64_t postings
    double bound


@cython.final
cdef class LeafReader:
    cdef Tree tree
    cdef Parts* segment
    cdef uint32_t start, end  # of the window
    cdef float a, b
    cdef bint counting
    cdef double sums[WINDOW]  # Between windows, these and `best` are all zero.
    cdef float best[WINDOW]
    cdef Buffer words, hands, order
    cdef TermCursor finder

    # Of the leaf being read:
    cdef Leaf* leaf
    cdef double gain  # Its frequencies are at most this many times the stored ones.
    cdef double scale  # A stored damping times this is at most its own.
    cdef bint is_uniform  # They are exactly so many times the stored ones.
    cdef Bitmap* candidates
    cdef Bitmap* found
    cdef double needed, needed_in_block

    cdef int open(self, Parts* segment) except -1 nogil
    cdef int survey(self, Leaf* leaf, Prospect* prospect) except -1 nogil
    cdef int read(self, Leaf* leaf, Bitmap* candidates, Bitmap* found, double needed, double gained) except -1 nogil
    cdef size_t memory(self) noexcept nogil
