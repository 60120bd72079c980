cimport cython
from libc.stdint cimport uint32_t

from ..base.buffers cimport Buffer
from .admission cimport Admission
from .bitmaps cimport Bitmap
from .leaves cimport LeafReader, Prospect
from .query cimport Query, Scope
from .shortlist cimport Shortlist
from .tree cimport Leaf

# One leaf in the window.
cdef struct Visit:
    Leaf* leaf
    Prospect prospect
    bint drives  # Its postings make candidates.
    Bitmap found


@cython.final
cdef class Matcher:
    cdef LeafReader reader
    cdef Admission admission
    cdef Shortlist shortlist
    cdef Buffer visit_memory, order_memory, tallies, spill
    cdef Visit* visits
    cdef Visit** order
    cdef uint32_t count  # of the visits in `order`, which are those with postings in the window
    cdef Bitmap candidates
    cdef double threshold, total_bound

    cdef int search(self, Query query, uint32_t window_size) except -1 nogil
    cdef size_t memory(self) noexcept nogil
