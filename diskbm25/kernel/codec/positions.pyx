# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""The positions of a block's postings, in a stream of their own that a plain query never touches."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from ..base.buffers cimport append, corrupt, extend, load64
from ..base.streams cimport Pages, Sink, cell, view
from .blocks cimport bit_width, loops, pack_narrowly, packed_at, packed_size
from .postings cimport Cursor, Lists

cdef enum:
    AS_FREQUENCIES = 0xFF  # This replaces the counts' width where they equal the frequencies and are not stored.

cdef struct Stretch:  # consecutive numbers of one run
    const uint8_t* packed
    uint32_t width, first, count


@cython.final
cdef class PositionWriter:
    """Writes each block's positions as bit-packed runs, and then how many each posting has.

    Runs are written as they fill, so the heap does not grow with the length of a block's documents.
    """

    def __cinit__(self, Sink data not None, Sink index not None, uint32_t fields):
        self.data, self.index, self.fields, self.field_bits = data, index, fields, bit_width(fields - 1)

    cdef int add_numbers(self, const uint32_t* numbers, uint32_t count) except -1 nogil:
        cdef uint32_t part
        while count:
            part = min(count, RUN - self.waiting)
            memcpy(self.run + self.waiting, numbers, 4 * part)
            self.waiting += part
            numbers, count = numbers + part, count - part
            if self.waiting == RUN:
                write_run(self)
        return 0

    cdef void add_counts(self, const uint32_t* starts, uint32_t postings) noexcept nogil:
        """Posting i has the numbers from `starts[i]` to `starts[i + 1]`. The block must have room for them all."""
        cdef uint32_t i
        for i in range(postings):
            self.counts[self.postings + i] = starts[i + 1] - starts[i] - 1
        self.postings += postings

    cdef int copy(
        self, Positions* reader, Cursor* cursor, Extent* extent, uint32_t first, uint32_t end
    ) except -1 nogil:
        """Copies the positions of a loaded block's postings from `first` up to `end`, for a merge.

        The stored numbers do not depend on the segment, so they are only packed anew.
        """
        cdef uint32_t numbers[RUN]
        cdef Stretch stretch
        cdef uint32_t i
        if reader.base != cursor.base:
            open_block(reader, cursor, extent)
        cdef uint64_t at = reader.starts[first]
        while at < reader.starts[end]:
            take_stretch(reader, cursor, at, reader.starts[end], &stretch)
            for i in range(stretch.count):
                numbers[i] = packed_at(stretch.packed, stretch.width, stretch.first + i)
            self.add_numbers(numbers, stretch.count)
            at += stretch.count
        self.add_counts(&reader.starts[first], end - first)
        return 0

    cdef int end_block(self, const uint32_t* frequencies, bint is_long) except -1 nogil:
        """Ends the block with its counts. If it was given none, as a filter value's is not, nothing is written.

        Each of `frequencies` is one less than the true one, as the counts are, so the two can be compared.
        """
        cdef uint32_t i, differing = 0, count = self.postings
        cdef uint8_t width = AS_FREQUENCIES
        cdef uint64_t end
        if count == 0:
            return 0
        self.postings = 0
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
    cdef uint32_t i, number, field, position = 0
    cdef uint32_t shift = place_bits(lists.field_bits), field_mask = (1u << lists.field_bits) - 1
    cdef uint32_t* out
    cdef Stretch stretch
    if reader.base != cursor.base:
        open_block(reader, cursor, extent)
    cdef uint64_t at = reader.starts[posting], end = reader.starts[posting + 1]
    reader.found.size = 0
    while at < end:
        take_stretch(reader, cursor, at, end, &stretch)
        out = <uint32_t*>extend(&reader.found, 4 * stretch.count)
        for i in range(stretch.count):
            number = packed_at(stretch.packed, stretch.width, stretch.first + i)
            field = number & field_mask
            position = (position if position >> shift == field else field << shift) + (number >> lists.field_bits)
            if position >> shift >= lists.fields:
                corrupt("a position lies outside its document's fields")
            out[i] = position
        at += stretch.count
    return reader.found.size // 4


cdef inline int take_stretch(
    Positions* reader, Cursor* cursor, uint64_t at, uint64_t end, Stretch* stretch
) except -1 nogil:
    """Finds the block's numbers from `at` up to `end`, as far as one run has them. Earlier runs are skipped."""
    cdef Pages* data = cursor.lists.positions
    cdef uint32_t count, size
    stretch.count = 0
    while stretch.count == 0:
        count = min(reader.starts[cursor.count] - reader.passed, <uint64_t>RUN)
        stretch.width = cell(data, reader.offset, 1)[0] & 31
        size = packed_size(stretch.width, count)
        if reader.offset + 1 + size > reader.end or at < reader.passed:
            corrupt("a block's positions are cut short")
        if at < reader.passed + count:
            stretch.packed = view(data, reader.offset + 1, size, &reader.spill)
            stretch.first, stretch.count = at - reader.passed, min(end, reader.passed + count) - at
        if end >= reader.passed + count:
            reader.offset += 1 + size
            reader.passed += count
    return 0


cdef int open_block(Positions* reader, Cursor* cursor, Extent* extent) except -1 nogil:
    """Finds the positions of the cursor's block, and where each posting's start. The counts are at their end."""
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
