cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..base.buffers cimport Buffer, Slice
from ..codec.lexicon cimport TermCursor
from ..codec.postings cimport Cursor
from ..segments.predicate cimport Predicate
from ..segments.segment cimport Parts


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
