cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..base.buffers cimport Buffer
from ..base.streams cimport Sink
from .blocks cimport BLOCK, BLOCK_ROOM
from .postings cimport Cursor

cdef enum:
    RUN = 128  # numbers that are packed to one width
    GAP = 1024  # positions left empty between two values of a field, which is more than any slop

# Where one list's positions are.
cdef struct Extent:
    uint64_t start, end
    uint64_t first_skip

# Reads the positions of one block of postings, moving forward only.
cdef struct Positions:
    uint32_t base  # the cursor's `base` when the block was opened, which tells when it has moved on
    uint32_t starts[BLOCK_ROOM + 1]  # how many numbers come before each posting's
    uint64_t offset, end  # The runs that have not been passed lie here in the stream.
    uint64_t passed  # the numbers before `offset`
    Buffer found, spill


@cython.final
cdef class PositionWriter:
    cdef Sink data, index
    cdef uint32_t fields, field_bits, waiting, postings
    cdef uint32_t run[RUN]
    cdef uint32_t counts[BLOCK]

    cdef int add_numbers(self, const uint32_t* numbers, uint32_t count) except -1 nogil
    cdef void add_counts(self, const uint32_t* starts, uint32_t postings) noexcept nogil
    cdef int copy(self, Positions* reader, Cursor* cursor, Extent* extent, uint32_t first, uint32_t end) except -1 nogil
    cdef int end_block(self, const uint32_t* frequencies, bint is_long) except -1 nogil


cdef int read_positions(Positions* reader, Cursor* cursor, Extent* extent, uint32_t posting) except -1 nogil
cdef void free_positions(Positions* reader) noexcept nogil


# In memory, a position has its field's number above its place in that field. So a document's positions ascend
# through its fields in turn, and no phrase can reach from one field into the next.
cdef inline uint32_t place_bits(uint32_t field_bits) noexcept nogil:
    return 31 - field_bits


cdef inline uint32_t stored_number(uint32_t position, uint32_t previous, uint32_t field_bits) noexcept nogil:
    """What is stored for a position: its distance from the one before in its field, above the field's number.

    `previous` is the posting's position before this one, or 0.
    """
    cdef uint32_t shift = place_bits(field_bits), field = position >> shift
    return (position - max(previous, field << shift)) << field_bits | field
