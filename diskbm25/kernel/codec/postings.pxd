from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..base.buffers cimport Buffer
from ..base.streams cimport Pages
from .blocks cimport BLOCK_ROOM
from .lexicon cimport Entry

cdef extern from *:
    const uint32_t END "UINT32_MAX"  # past every document

# What a long list knows of a block without reading it.
cdef struct Skip:
    uint32_t last  # the block's last document
    uint16_t damping  # the least of its postings', rounded down, so the bound on their scores is rounded up
    uint8_t gap_bits, frequency_bits

cdef struct Lists:
    Pages* postings
    Pages* skips
    uint32_t block
    uint32_t documents
    Pages* positions  # NULL in a segment that has none
    Pages* position_ends  # one for each skip
    uint32_t fields, field_bits

cdef struct Cursor:
    Lists* lists
    Skip block  # the current one; `last` is END once there is none
    uint32_t base  # its least possible document
    uint32_t count  # its postings
    uint32_t remaining  # the postings after it
    uint64_t offset, next_skip
    const uint8_t* skips  # from next_skip to the end of its page
    uint32_t skips_in_page
    bint has_documents, has_frequencies
    uint32_t at  # the first of `documents` not yet passed
    const uint8_t* packed_frequencies
    Buffer spill
    uint32_t documents[BLOCK_ROOM]
    uint32_t frequencies[BLOCK_ROOM]

# A cursor's place without its decoded block.
cdef struct Parked:
    Skip block
    uint32_t base, count, remaining
    uint64_t offset, next_skip

cdef struct Survey:
    uint32_t postings  # an estimate, and 0 only if there are none
    uint16_t damping  # the least of the blocks that were seen, which bounds their scores


cdef int open_list(Cursor* cursor, Lists* lists, Entry* entry) except -1 nogil
cdef int next_block(Cursor* cursor) except -1 nogil
cdef int skip_to(Cursor* cursor, uint32_t document) except -1 nogil
cdef int load_documents(Cursor* cursor) except -1 nogil
cdef int load_block(Cursor* cursor) except -1 nogil
cdef int survey(Cursor* cursor, uint32_t start, uint32_t end, Survey* found) except -1 nogil
cdef int64_t frequency_in(Cursor* cursor, uint32_t document) except -1 nogil


cdef inline void park(Cursor* cursor, Parked* parked) noexcept nogil:
    parked[0] = Parked(cursor.block, cursor.base, cursor.count, cursor.remaining, cursor.offset, cursor.next_skip)


cdef inline void resume(Cursor* cursor, Lists* lists, Parked* parked) noexcept nogil:
    cursor.lists, cursor.block, cursor.base, cursor.count = lists, parked.block, parked.base, parked.count
    cursor.remaining, cursor.offset, cursor.next_skip = parked.remaining, parked.offset, parked.next_skip
    cursor.has_documents = cursor.has_frequencies = cursor.at = cursor.skips_in_page = 0


# A posting scores weight / (1 + damping), where damping = (a + b * length) / frequency.
# It is stored as a float's top 16 bits, which round it down and still sort as numbers.
cdef inline uint16_t pack_damping(float damping) noexcept nogil:
    cdef uint32_t bits
    memcpy(&bits, &damping, 4)
    return bits >> 16


cdef inline float unpack_damping(uint32_t packed) noexcept nogil:
    cdef uint32_t bits = packed << 16
    cdef float damping
    memcpy(&damping, &bits, 4)
    return damping
