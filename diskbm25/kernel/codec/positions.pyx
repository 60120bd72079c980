# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""The positions of a block's postings, in a stream of their own that a plain query never touches."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from ..base.buffers cimport append, corrupt, extend, load64
from ..base.streams cimport Pages, Sink, cell, view
from .blocks cimport bit_width, loops, pack_narrowly, packed_at, packed_size
from .postings cimport Cursor, Lists

cdef enum:
    AS_FREQUENCIES = 0xFF  # This stands for the counts' width where no field weight sets them apart.


@cython.final
cdef class PositionWriter:
    """Runs are written as they fill, so the heap does not grow with the length of a block's documents."""

    def __cinit__(self, Sink data not None, Sink index not None, uint32_t fields):
        self.data, self.index, self.fields, self.field_bits = data, index, fields, bit_width(fields - 1)

    cdef int add(self, uint32_t posting, const uint32_t* positions, uint32_t count) except -1 nogil:
        """Takes all of one posting's positions, which are at least one."""
        cdef uint32_t i, field, start, previous = 0, shift = place_bits(self.field_bits)
        self.counts[posting] = count - 1
        for i in range(count):
            field = positions[i] >> shift
            start = previous if previous >> shift == field else field << shift
            self.run[self.waiting] = ((positions[i] - start) << self.field_bits | field) & 0x7FFFFFFF
            self.waiting += 1
            previous = positions[i]
            if self.waiting == RUN:
                write_run(self)
        return 0

    cdef int end_block(self, const uint32_t* frequencies, uint32_t count, bint is_long) except -1 nogil:
        """`frequencies` are each less one, as the counts are."""
        cdef uint32_t i, differing = 0
        cdef uint8_t width = AS_FREQUENCIES
        cdef uint64_t end
        if self.waiting:
            write_run(self)
        for i in range(count):
            differing |= self.counts[i] ^ frequencies[i]
        if differing:
            width = pack_narrowly(&self.data.buffer, self.counts, count)
        append(&self.data.buffer, &width, 1)
        if is_long:
            end = self.data.position()
            append(&self.index.buffer, &end, 8)
            self.index.drain()
        return self.data.drain()


cdef int write_run(PositionWriter writer) except -1 nogil:
    cdef size_t head = writer.data.buffer.size
    extend(&writer.data.buffer, 1)
    cdef uint8_t width = pack_narrowly(&writer.data.buffer, writer.run, writer.waiting)
    writer.data.buffer.data[head], writer.waiting = width, 0
    return writer.data.drain()


cdef int read_positions(Positions* reader, Cursor* cursor, Extent* extent, uint32_t posting) except -1 nogil:
    """Leaves the positions of one posting of a loaded block in `found`, and returns how many there are.

    Set `base` to END before the reader's first use on a list.
    """
    cdef Lists* lists = cursor.lists
    cdef uint32_t i, size, width, number, field, position = 0
    cdef uint32_t shift = place_bits(lists.field_bits), field_mask = (1u << lists.field_bits) - 1
    cdef uint32_t* out
    cdef const uint8_t* packed
    if reader.base != cursor.base:
        open_block(reader, cursor, extent)
    cdef uint64_t at = reader.starts[posting], end = reader.starts[posting + 1], stop
    reader.found.size = 0
    while at < end:
        size = min(reader.starts[cursor.count] - reader.passed, <uint64_t>RUN)
        width = cell(lists.positions, reader.offset, 1)[0] & 31
        if reader.offset + 1 + packed_size(width, size) > reader.end or at < reader.passed:
            corrupt("a block's positions are cut short")
        stop = min(end, reader.passed + size)
        if at < stop:
            packed = view(lists.positions, reader.offset + 1, packed_size(width, size), &reader.spill)
            out = <uint32_t*>extend(&reader.found, 4 * (stop - at))
            for i in range(stop - at):
                number = packed_at(packed, width, at - reader.passed + i)
                field = number & field_mask
                position = (position if position >> shift == field else field << shift) + (number >> lists.field_bits)
                if position >> shift >= lists.fields:
                    corrupt("a position lies outside its document's fields")
                out[i] = position
            at = stop
        if stop == reader.passed + size:
            reader.offset += 1 + packed_size(width, size)
            reader.passed += size
    return reader.found.size // 4


cdef int open_block(Positions* reader, Cursor* cursor, Extent* extent) except -1 nogil:
    """The counts come after the runs, so they are found from the block's end."""
    cdef Pages* data = cursor.lists.positions
    cdef uint64_t start = extent.start, end = extent.end
    cdef uint32_t size = 0
    cdef const uint8_t* packed = cursor.packed_frequencies
    if data == NULL:
        corrupt("a segment lacks its positions")
    if cursor.next_skip > extent.first_skip:
        end = load64(cell(cursor.lists.position_ends, cursor.next_skip - 1, 8))
    if cursor.next_skip > extent.first_skip + 1:
        start = load64(cell(cursor.lists.position_ends, cursor.next_skip - 2, 8))
    if start >= end:
        corrupt("a block has no positions")
    cdef uint32_t width = cell(data, end - 1, 1)[0]
    if width == AS_FREQUENCIES:
        width = cursor.block.frequency_bits
    else:
        width &= 31
        size = packed_size(width, cursor.count)
        if size >= end - start:
            corrupt("a block's positions are cut short")
        packed = view(data, end - 1 - size, size, &reader.spill)
    reader.starts[0] = 0
    loops.unpack_documents(packed, width, cursor.count, 1, &reader.starts[1])  # Counts add up just as gaps do.
    reader.base, reader.offset, reader.end, reader.passed = cursor.base, start, end - 1 - size, 0
    return 0


cdef void free_positions(Positions* reader) noexcept nogil:
    free(reader.found.data)
    free(reader.spill.data)
