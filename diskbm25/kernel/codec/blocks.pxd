from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..base.bits cimport leading_zeros
from ..base.buffers cimport Buffer, extend

cdef extern from "blocks.h" nogil:
    ctypedef struct Formula:
        float weight, a, b

    ctypedef struct Found:
        uint32_t* places
        uint32_t* frequencies
        uint32_t count

    ctypedef struct Block:
        const uint32_t* documents
        const uint8_t* frequencies
        uint32_t count, frequency_bits

    ctypedef struct ShortLengths:
        const uint8_t* bytes
        uint32_t first

    ctypedef struct Loops:
        void (*unpack_documents)(const uint8_t*, uint32_t, uint32_t, uint32_t, uint32_t*) noexcept nogil
        void (*unpack_frequencies)(const uint8_t*, uint32_t, uint32_t, uint32_t*) noexcept nogil
        void (*score)(const uint32_t*, const uint32_t*, uint32_t, Formula, float*) noexcept nogil
        bint (*score_short)(const uint32_t*, const uint32_t*, uint32_t, ShortLengths, Formula, float*) noexcept nogil
        uint32_t (*locate)(Block, const uint32_t*, uint32_t, Found*) noexcept nogil
        uint32_t (*harvest)(double*, uint32_t, double, uint32_t, uint32_t*, double*) noexcept nogil
        uint32_t (*list_marks)(uint64_t*, uint32_t, uint32_t*) noexcept nogil
        uint32_t (*count_marks)(const uint64_t*, uint32_t) noexcept nogil

    uint32_t packed_at(const uint8_t* packed, uint32_t bits, uint32_t i)
    void pack(const uint32_t* numbers, uint32_t bits, uint32_t count, uint8_t* out)
    void add_scores(const uint32_t* documents, const float* scores, size_t count, size_t start, double* sums)
    void put_stamps(const uint32_t* documents, size_t count, size_t start, uint8_t stamp, uint8_t* stamps)
    size_t count_stamped(const uint32_t* documents, size_t count, size_t start, uint8_t stamp, const uint8_t* stamps)
    uint32_t rank_of(const uint32_t* documents, uint32_t count, uint32_t target)

cdef enum:
    BLOCK = 128  # postings, at most
    BLOCK_ROOM = BLOCK + 16

cdef Loops loops


cdef inline uint32_t bit_width(uint64_t number) noexcept nogil:
    return 64 - leading_zeros(number) if number else 0


cdef inline uint32_t packed_size(uint32_t bits, uint32_t count) noexcept nogil:
    return (bits * count + 7) // 8


cdef inline int pack_narrowly(Buffer* out, const uint32_t* numbers, uint32_t count) except -1 nogil:
    """Appends the numbers at the least width that holds them all, and returns that."""
    cdef uint32_t i, union = 0, bits
    for i in range(count):
        union |= numbers[i]
    bits = bit_width(union)
    pack(numbers, bits, count, extend(out, packed_size(bits, count)))
    return bits
