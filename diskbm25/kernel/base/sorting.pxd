from libc.stdint cimport uint64_t


cdef void arrange(uint64_t* keys, size_t count, size_t start, size_t end) noexcept nogil
