cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..base.bits cimport prefetch
from ..base.buffers cimport Buffer, Slice, load64
from ..base.streams cimport Pages, Sink, cell, expect, page, page_number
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


# Many rows are found in passes. Each asks for what the next will read, so that waits for memory or the disk overlap.

cdef inline int expect_group(Rows* rows, uint32_t number) except -1 nogil:
    """The first pass, which rows that lie close together can do without."""
    expect(rows.index, number // GROUP * 8, 8)
    return 0


cdef inline int find_group(Rows* rows, uint32_t number, Slice* found) except -1 nogil:
    """The second pass. Sets `found` to the bytes from a row's group to its page's end, or to NULL if not at hand."""
    cdef Pages* data = rows.data
    cdef uint64_t offset = load64(cell(rows.index, number // GROUP, 8)), at = page_number(data, offset)
    found.data = NULL
    if expect(data, offset, 1):
        found.data = page(data, at) + (offset - at * data.page_size)
        found.size = min((at + 1) * data.page_size, data.size) - offset
        prefetch(found.data + 64)  # Short rows end within the next cache line.
    return 0


cdef inline void find_in_group(uint32_t number, Slice* found) noexcept nogil:
    """The third pass. Narrows `found` to the row, or to NULL if it is not all at hand and so needs `read_row`."""
    if found.data == NULL:
        return
    cdef uint32_t at = number % GROUP, bits = found.data[0] & 31
    cdef uint32_t head = 1 + packed_size(bits, GROUP), start = 1, end = 0
    if head <= found.size:
        start, end = packed_at(found.data + 1, bits, at - (at > 0)) * (at > 0), packed_at(found.data + 1, bits, at)
    found.data = found.data + head + start if start <= end <= found.size - head else NULL
    found.size = end - start
    prefetch(found.data)
