cimport cython
from libc.stdint cimport uint32_t

from ..base.buffers cimport Buffer, Slice
from ..base.streams cimport Pages, Sink

cdef enum:
    GROUP = 16  # rows an index entry

cdef struct Rows:
    Pages* data
    Pages* index


@cython.final
cdef class RowWriter:
    cdef Sink data, index
    cdef Buffer group
    cdef uint32_t ends[GROUP]
    cdef uint32_t waiting

    cdef int add(self, Slice row) except -1 nogil


cdef int read_group(Rows* rows, uint32_t number, Slice* group, Buffer* spill) except -1 nogil
cdef int find_rows(Rows* rows, const uint32_t* numbers, uint32_t count, Slice* found) except -1 nogil
cdef int read_row(Rows* rows, uint32_t number, Slice* row, Buffer* spill) except -1 nogil
