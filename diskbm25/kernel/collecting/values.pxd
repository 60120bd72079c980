from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from ..base.buffers cimport Buffer, Slice, compare, slice_of, take_sized, take_varint
from ..codec.sketches cimport Sketch
from ..ranking.query cimport Collector, Scope

# The values of one filter or, in a filter of type any, of one name.
cdef struct Column:
    uint32_t key
    Slice head  # Each of those values starts with this.


cdef class RowCollector(Collector):
    cdef Buffer spill, codes
    cdef Scope* scope  # the segment that the latest matches came from
    cdef Sketch sketch  # of one column there

    cdef int enter(self, Scope* scope, Column* column) except -1 nogil
    cdef uint8_t* codes_of(self, const uint32_t* documents, uint32_t count) except NULL nogil
    cdef int see(self, Slice row, uint64_t hit) except -1 nogil
    cdef uint64_t least(self) noexcept nogil


cdef inline Column column_of(tuple column):
    """Reads a (key, head) pair. The caller must keep the tuple alive, since the column points into its bytes."""
    return Column(column[0], slice_of(column[1]))


cdef inline bint next_value(Slice* row, Column* column, Slice* value) except -1 nogil:
    """Moves along a row to the column's next value, which it gives without the head."""
    cdef Slice head = column.head
    while row.size:
        key = take_varint(row)
        take_sized(row, value)
        if key == column.key and value.size >= head.size:
            if head.size == 0 or memcmp(value.data, head.data, head.size) == 0:
                value[0] = Slice(value.data + head.size, value.size - head.size)
                return True
    return False


cdef inline bint extreme_value(Slice row, Column* column, bint greatest, Slice* best) except -1 nogil:
    """Finds a document's least or greatest value, and returns whether it has any."""
    cdef Slice value
    if not next_value(&row, column, best):
        return False
    while next_value(&row, column, &value):
        if (compare(value, best[0]) > 0) == greatest:
            best[0] = value
    return True
