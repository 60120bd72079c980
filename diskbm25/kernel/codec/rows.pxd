cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..base.bits cimport prefetch
from ..base.buffers cimport Buffer, Slice, corrupt, load64
from ..base.streams cimport Pages, Sink, cell, page, page_number
from .blocks cimport packed_at, packed_size

cdef enum:
    GROUP = 16  # The index has one entry for each group of so many rows.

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


cdef int read_row(Rows* rows, uint32_t number, Slice* row, Buffer* spill) except -1 nogil


# Many rows are found in two passes, each of which asks for what the next will read, so that their cache misses overlap.

cdef inline int find_group(Rows* rows, uint32_t number, Slice* found) except -1 nogil:
    """The first pass. Sets `found` to the bytes from the start of a row's group to the end of that page."""
    cdef Pages* data = rows.data
    cdef uint64_t offset = load64(cell(rows.index, number // GROUP, 8)), at = page_number(data, offset)
    if offset >= data.size:
        corrupt("a group of rows lies outside its stream")
    found.data = page(data, at) + (offset - at * data.page_size)
    found.size = min((at + 1) * data.page_size, data.size) - offset
    prefetch(found.data)
    prefetch(found.data + 64)  # Short rows end within the next cache line.
    return 0


cdef inline void find_in_group(uint32_t number, Slice* found) noexcept nogil:
    """The second pass. Narrows `found` to the row, or to NULL if it leaves the page and so needs `read_row`."""
    cdef uint32_t at = number % GROUP, bits = found.data[0] & 31
    cdef uint32_t head = 1 + packed_size(bits, GROUP), start = 1, end = 0
    if head <= found.size:
        start, end = packed_at(found.data + 1, bits, at - (at > 0)) * (at > 0), packed_at(found.data + 1, bits, at)
    found.data = found.data + head + start if start <= end <= found.size - head else NULL
    found.size = end - start
    prefetch(found.data)
