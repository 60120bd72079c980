"""What the CPU does in one instruction, and C has no operator for."""

from libc.stdint cimport uint64_t

cdef extern from * nogil:
    int leading_zeros "__builtin_clzll"(uint64_t word)
    int trailing_zeros "__builtin_ctzll"(uint64_t word)
    int ones "__builtin_popcountll"(uint64_t word)
    uint64_t swap_bytes "__builtin_bswap64"(uint64_t word)
    void prefetch "__builtin_prefetch"(const void* address)
