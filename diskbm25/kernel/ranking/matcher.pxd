cimport cython
from libc.stdint cimport uint32_t

from ..base.buffers cimport Buffer
from .admission cimport Admission
from .bitmaps cimport Bitmap
from .leaves cimport Estimate, LeafReader
from .query cimport Query, Scope
from .shortlist cimport Shortlist
from .tree cimport Leaf

# One leaf in the window.
cdef struct LeafState:
    Leaf* leaf
    Estimate estimate
    double later_bounds  # the sum of the bounds of the leaves that are read after it
    bint drives  # Its postings make candidates.
    Bitmap found


@cython.final
cdef class Matcher:
    cdef LeafReader reader
    cdef Admission admission
    cdef Shortlist shortlist
    cdef Buffer state_memory, order_memory, tallies, spill
    cdef LeafState* states
    cdef LeafState** order
    cdef uint32_t count  # of the states in `order`, which are those with postings in the window
    cdef Bitmap candidates
    cdef double threshold, total_bound

    cdef int search(self, Query query, uint32_t window_size) except -1 nogil
    cdef size_t memory(self) noexcept nogil
