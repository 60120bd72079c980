"""What the CPU does in one instruction, and C has no operator for."""

from libc.stdint cimport uint64_t

cdef extern from "../base/bits.h" nogil:  # The path holds from each of the kernel's folders.
    int leading_zeros(uint64_t word)  # The word is not 0.
    int trailing_zeros(uint64_t word)  # The word is not 0.
    int ones(uint64_t word)
    uint64_t swap_bytes(uint64_t word)
    uint64_t folded_product(uint64_t a, uint64_t b)  # the two halves of the 128-bit product, xored
    void prefetch(const void* address)
