cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..base.buffers cimport Buffer
from ..codec.lexicon cimport Entry
from ..codec.positions cimport Extent, Positions
from ..codec.postings cimport Cursor, Parked, unpack_damping
from ..segments.segment cimport Parts
from .bitmaps cimport Bitmap
from .pools cimport Pools
from .tree cimport Alternative, Layout, Leaf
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

# Where a leaf's postings are, in the segment being searched.
cdef struct Source:
    uint32_t pool  # of its short lists, or 0
    uint32_t first, count  # in `unpooled`, of its other alternatives that the segment has

# What a leaf could bring to the window.
cdef struct Prospect:
    uint64_t postings
    double bound


@cython.final
cdef class LeafReader:
    cdef Layout* tree
    cdef Parts* segment
    cdef uint32_t start, end  # of the window
    cdef float a, b
    cdef bint counting
    cdef double sums[WINDOW]  # Between windows, these and `best` are all zero.
    cdef float best[WINDOW]
    cdef Buffer words, hands, order, sources, unpooled
    cdef Pools pools

    # Of the leaf being read:
    cdef Leaf* leaf
    cdef double gain  # Its frequencies are at most this many times the stored ones.
    cdef double scale  # A stored damping times this is at most its own.
    cdef bint is_uniform  # They are exactly so many times the stored ones.
    cdef Bitmap* candidates
    cdef Bitmap* found
    cdef double needed, needed_in_block
    # Of the phrase being read:
    cdef double ceiling  # Its score is at most this times the leading word's share.
    cdef float frequency, score  # in the last document that had it

    cdef int open(self, Parts* segment, Entry* entries) except -1 nogil
    cdef int size_up(self, Leaf* leaf, Prospect* prospect) except -1 nogil
    cdef int read(self, Leaf* leaf, Bitmap* candidates, Bitmap* found, double needed, double gained) except -1 nogil
    cdef Hand* start_phrase(self, Alternative* alternative) except NULL nogil
    cdef bint has_phrase(self, Alternative* alternative, uint32_t posting, double needed) except -1 nogil
    cdef size_t memory(self) noexcept nogil


cdef void take_up(LeafReader self, Leaf* leaf) noexcept nogil


cdef inline double share_at(LeafReader self, uint32_t damping) noexcept nogil:
    """The most of its weight that a posting can score, given a bound on its stored damping."""
    return 1 / (1 + self.scale * unpack_damping(damping))
