cimport cython
from libc.stdint cimport uint32_t, uint64_t

from .blocks cimport Lengths, length_mask
from .buffers cimport load32
from .lexicon cimport Entry, Lexicon
from .postings cimport Cursor, Lists
from .rows cimport Rows
from .streams cimport Pages, cell

# One segment as of one commit: what code without the GIL needs of it.
cdef struct Parts:
    uint32_t documents, dead
    uint32_t length_shift
    float a, b  # what its bounds were taken under
    Lists lists
    Lexicon terms, numbers
    Rows ids, filters
    Pages* lengths
    Pages* tombstones
    Pages* recent

cdef struct DeadCount:
    uint64_t list  # its first skip, plus one
    uint32_t postings
    uint32_t as_of  # the segment's number of dead documents


@cython.final
cdef class DeadCounts:
    cdef DeadCount* slots
    cdef uint32_t size
    cdef cython.pymutex lock


@cython.final
cdef class Segment:
    cdef Parts parts
    cdef readonly dict streams
    cdef readonly DeadCounts dead_counts

    cdef uint32_t live_postings(self, Entry* entry, Cursor* cursor) except? 0 nogil


cdef int lengths_from(Parts* segment, uint32_t start, Lengths* lengths) except -1 nogil


cdef inline bint is_dead(Parts* segment, uint32_t document) except -1 nogil:
    return segment.dead and cell(segment.tombstones, document // 8, 1)[0] >> (document % 8) & 1


cdef inline int length_at(Parts* segment, uint32_t document) except -1 nogil:
    cdef uint32_t shift = segment.length_shift
    return load32(cell(segment.lengths, <uint64_t>document << shift, 1)) & length_mask(shift)
