from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from ..base.buffers cimport Buffer

cdef extern from *:
    # Stands in for a weight of 0, so that a sum is positive wherever there is a match. It vanishes beside
    # any real weight, and a sum made of it alone, which is below NOTHING, ranks and is reported as 0.
    const double PRESENT "0x1p-80"
    const double NOTHING "0x1p-67"

cdef struct TopK:
    Buffer keys
    size_t k
    uint64_t least  # no key below this can be among the best


cdef int offer(TopK* top, uint32_t first, uint32_t* documents, double* sums, uint32_t count) except -1 nogil
cdef size_t finish(TopK* top) except? 0 nogil


# A hit is one number, its score above its inverted document, so that a greater key is a better hit:
# the higher score, or at equal scores the earlier document.
cdef inline uint64_t key_of(double sum, uint32_t document) noexcept nogil:
    cdef float score = sum if sum >= NOTHING else 0
    cdef uint32_t bits
    memcpy(&bits, &score, 4)
    return <uint64_t>bits << 32 | <uint32_t>~document


cdef inline float score_of(uint64_t key) noexcept nogil:
    cdef uint32_t bits = key >> 32
    cdef float score
    memcpy(&score, &bits, 4)
    return score


cdef inline uint32_t document_of(uint64_t key) noexcept nogil:
    return ~<uint32_t>key
