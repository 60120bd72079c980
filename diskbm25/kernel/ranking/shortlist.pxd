cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..base.buffers cimport Buffer, Slice
from ..codec.lexicon cimport TermCursor
from ..codec.postings cimport Cursor
from ..segments.predicate cimport Predicate
from ..segments.segment cimport SegmentView

cdef enum:
    NARROW = 32  # If a filter keeps under one document in so many, listing those beats testing the best.
    LONGEST_SHORTLIST = 1 << 20


@cython.final
cdef class Shortlist:
    cdef SegmentView* segment
    cdef Slice* edges
    cdef TermCursor term
    cdef Cursor cursor
    cdef Buffer start, end, keys
    cdef uint32_t* documents  # ascending
    cdef uint32_t count

    cdef bint build(self, Predicate where, SegmentView* segment, uint64_t most) except -1 nogil


cdef inline uint64_t most_shortlisted(SegmentView* segment) noexcept nogil:
    return min(segment.documents // NARROW + 1, <uint32_t>LONGEST_SHORTLIST)
