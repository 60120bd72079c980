cimport cython
from libc.stdint cimport uint32_t, uint64_t

from .buffers cimport Buffer, Slice

cdef enum:
    AT_ONCE = 256  # the most strings that `intern_all` takes

cdef struct Slot:
    uint64_t head  # the first eight bytes: most words are settled without a look at the arena
    uint32_t size
    uint32_t number  # plus one; 0 in an empty slot


@cython.final
cdef class Strings:
    cdef Buffer arena, ends, order
    cdef Slot* slots
    cdef uint32_t count, bits

    cdef Slice at(self, uint32_t number) noexcept nogil
    cdef int intern(self, Slice string) except -1 nogil
    cdef int intern_all(self, Slice* strings, size_t count, uint32_t* numbers) except -1 nogil
    cdef int clear(self) except -1 nogil
    cdef uint32_t* sort(self) except NULL nogil
    cdef size_t memory(self) noexcept nogil
