cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..base.buffers cimport Buffer
from ..codec.lexicon cimport Entry
from ..codec.positions cimport Extent, Positions
from ..codec.postings cimport Cursor, Parked, unpack_damping
from ..segments.segment cimport SegmentView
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
    float share  # No posting in the window scores more than this fraction of the weight.

# The cursor and positions of one word of the alternative being read.
cdef struct WordCursor:
    Cursor cursor
    Positions positions
    Word* word
    uint32_t at  # the first of its positions that has not been passed

# Where a leaf's postings are, in the segment being searched.
cdef struct Source:
    uint32_t pool  # the pool of its short lists, or 0
    uint32_t first, count  # Its other alternatives that the segment has lie here in `unpooled`.

# About how many postings a leaf has in the window, and an upper bound on its score there.
cdef struct Estimate:
    uint64_t postings
    double bound


@cython.final
cdef class LeafReader:
    cdef Layout* tree
    cdef SegmentView* segment
    cdef uint32_t start, end  # of the window
    cdef float a, b
    cdef bint counting
    cdef double sums[WINDOW]  # Between windows, these and `best` are all zero.
    cdef float best[WINDOW]
    cdef Buffer words, cursors, order, sources, unpooled
    cdef Pools pools

    # Of the leaf being read:
    cdef Leaf* leaf
    cdef double gain  # Its frequencies are at most this many times the stored ones.
    cdef double scale  # A stored damping times this is at most its own.
    cdef bint is_uniform  # All fields have the same gain, so the stored frequencies need no positions.
    cdef Bitmap* candidates
    cdef Bitmap* found
    # A document's sum must reach `needed` after this leaf, so the leaf itself must score `needed_in_block`.
    cdef double needed, needed_in_block
    # Of the phrase being read:
    cdef double ceiling  # Its score is at most this times the leading word's share.
    cdef float frequency, score  # These are of the last document that had the phrase.

    cdef int open(self, SegmentView* segment, Entry* entries) except -1 nogil
    cdef int survey_leaf(self, Leaf* leaf, Estimate* estimate) except -1 nogil
    cdef int read(self, Leaf* leaf, Bitmap* candidates, Bitmap* found, double needed, double gained) except -1 nogil
    cdef WordCursor* start_phrase(self, Alternative* alternative) except NULL nogil
    cdef bint has_phrase(self, Alternative* alternative, uint32_t posting, double needed) except -1 nogil
    cdef size_t memory(self) noexcept nogil


cdef void select_leaf(LeafReader self, Leaf* leaf) noexcept nogil


cdef inline double share_at(LeafReader self, uint32_t damping) noexcept nogil:
    """The most of its weight that a posting can score, given a bound on its stored damping."""
    return 1 / (1 + self.scale * unpack_damping(damping))
