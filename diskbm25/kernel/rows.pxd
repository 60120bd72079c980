cimport cython
from libc.stdint cimport uint32_t

from .buffers cimport Buffer, Slice
from .streams cimport Pages, Sink

cdef struct Rows:
    Pages* data
    Pages* index


@cython.final
cdef class RowWriter:
    cdef Sink data, index
    cdef uint32_t count

    cdef int add(self, Slice row) except -1 nogil


cdef int read_row(Rows* rows, uint32_t number, Slice* row, Buffer* spill) except -1 nogil
