cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..base.buffers cimport Buffer
from ..codec.lexicon cimport TermCursor
from ..codec.positions cimport Positions
from ..codec.postings cimport Cursor
from .segment cimport Segment, SegmentView

cdef packed struct DeadWord:
    uint64_t bits
    uint32_t before  # dead documents in earlier words


@cython.final
cdef class SegmentReader:
    cdef Segment segment
    cdef SegmentView* parts
    cdef TermCursor term
    cdef Cursor cursor
    cdef Positions positions
    cdef Buffer spill

    cdef int live_number(self) except -2 nogil


@cython.final
cdef class Renumbering:
    cdef DeadWord* words
    cdef uint32_t first

    cdef uint32_t of(self, uint32_t document) noexcept nogil
    cdef void of_all(self, const uint32_t* documents, uint32_t count, uint32_t* numbers) noexcept nogil
