cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..base.buffers cimport Buffer, Slice
from ..codec.lexicon cimport TermCursor
from ..codec.postings cimport Cursor
from ..segments.predicate cimport Predicate
from ..segments.segment cimport Parts

cdef enum:
    NARROW = 32  # documents for each that a filter keeps, from which listing those beats testing the best
    LONGEST_SHORTLIST = 1 << 20


@cython.final
cdef class Shortlist:
    cdef Parts* segment
    cdef Slice* edges
    cdef TermCursor term
    cdef Cursor cursor
    cdef Buffer start, end, keys
    cdef uint32_t* documents  # ascending
    cdef uint32_t count

    cdef bint draw_up(self, Predicate where, Parts* segment, uint64_t most) except -1 nogil


cdef inline uint64_t most_shortlisted(Parts* segment) noexcept nogil:
    return min(segment.documents // NARROW + 1, <uint32_t>LONGEST_SHORTLIST)
