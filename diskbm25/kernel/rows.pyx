# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""A table of one short byte string a document: its id, or its filter values."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from .buffers cimport Buffer, Slice, append, append_varint, load64, slice_of, take_sized
from .streams cimport Sink, cell, view

cdef enum:
    GROUP = 16  # rows an index entry: half a byte a row, for a walk of eight on average


@cython.final
cdef class RowWriter:
    def __cinit__(self, Sink data not None, Sink index not None):
        self.data = data
        self.index = index

    cdef int add(self, Slice row) except -1 nogil:
        cdef uint64_t offset
        if self.count % GROUP == 0:
            offset = self.data.position()
            append(&self.index.buffer, &offset, 8)
            self.index.drain()
            self.data.drain()
        append_varint(&self.data.buffer, row.size)
        append(&self.data.buffer, row.data, row.size)
        self.count += 1
        return 0

    def extend(self, list rows not None):
        for row in rows:
            self.add(slice_of(row))


cdef int read_row(Rows* rows, uint32_t number, Slice* row, Buffer* spill) except -1 nogil:
    cdef uint32_t group = number // GROUP
    cdef uint64_t start = load64(cell(rows.index, group, 8)), end = rows.data.size
    cdef Slice rest
    if group + 1 < rows.index.size // 8:
        end = load64(cell(rows.index, group + 1, 8))
    rest.size = end - start
    rest.data = view(rows.data, start, rest.size, spill)
    for _ in range(number % GROUP + 1):
        take_sized(&rest, row)
    return 0
