# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""A table of one short byte string a document: its id, or its filter values.

Rows are stored in groups that start with their bit-packed ends, so any row is found without a walk.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from ..base.buffers cimport Buffer, Slice, append, corrupt, extend, load64, slice_of, take
from ..base.streams cimport Sink, cell, view
from .blocks cimport bit_width, pack, packed_at, packed_size

cdef enum:
    VIEW = 1024  # bytes of a group that are looked at together, which is all of one unless its rows are long


@cython.final
cdef class RowWriter:
    """Writes one row for each document in turn to `data`, and each group's offset to `index`."""

    def __cinit__(self, Sink data not None, Sink index not None):
        self.data = data
        self.index = index

    def __dealloc__(self):
        free(self.group.data)

    cdef int add(self, Slice row) except -1 nogil:
        append(&self.group, row.data, row.size)
        self.ends[self.waiting] = self.group.size
        self.waiting += 1
        return write_group(self) if self.waiting == GROUP else 0

    def extend(self, list rows not None):
        for row in rows:
            self.add(slice_of(row))

    def close(self):
        """Fill the last group with empty rows."""
        while self.waiting:
            self.add(Slice(NULL, 0))


cdef int write_group(RowWriter writer) except -1 nogil:
    cdef uint64_t offset = writer.data.position()
    cdef uint8_t bits = bit_width(writer.group.size)
    append(&writer.index.buffer, &offset, 8)
    append(&writer.data.buffer, &bits, 1)
    pack(writer.ends, bits, GROUP, extend(&writer.data.buffer, packed_size(bits, GROUP)))
    append(&writer.data.buffer, writer.group.data, writer.group.size)
    writer.waiting = writer.group.size = 0
    writer.index.drain()
    return writer.data.drain()


cdef inline uint64_t locate_group(Rows* rows, uint32_t number, uint64_t* size) except? 0 nogil:
    cdef uint32_t place = number // GROUP
    cdef uint64_t start = load64(cell(rows.index, place, 8)), end = rows.data.size
    if place + 1 < rows.index.size // 8:
        end = load64(cell(rows.index, place + 1, 8))
    if not start <= end <= rows.data.size:
        corrupt("a group of rows lies outside its stream")
    size[0] = end - start
    return start


cdef int read_row(Rows* rows, uint32_t number, Slice* row, Buffer* spill) except -1 nogil:
    """Sets `row` to a document's row, which lasts until `spill` is next used. Long neighbours do not slow it."""
    cdef uint32_t bits, start, end, at = number % GROUP
    cdef uint64_t size, offset = locate_group(rows, number, &size), head
    cdef const uint8_t* ends
    row.size = min(size, <uint64_t>VIEW)
    row.data = view(rows.data, offset, row.size, spill)
    bits = take(row, 1)[0] & 31
    ends, head = take(row, packed_size(bits, GROUP)), 1 + packed_size(bits, GROUP)
    start, end = packed_at(ends, bits, at - (at > 0)) * (at > 0), packed_at(ends, bits, at)
    if not start <= end <= size - head:
        corrupt("a row lies outside its group")
    row.data = row.data + start if end <= row.size else view(rows.data, offset + head + start, end - start, spill)
    row.size = end - start
    return 0
