"""Buffers as arrays of 32-bit numbers, and as lists of byte strings. All inline, so there is no module to import."""

from libc.stdint cimport uint32_t

from ..base.buffers cimport Buffer, Slice, append, append_varint


cdef inline uint32_t* items(Buffer* buffer) noexcept nogil:
    return <uint32_t*>buffer.data


cdef inline size_t count_of(Buffer* buffer) noexcept nogil:
    return buffer.size // 4


cdef inline int push(Buffer* buffer, uint32_t item) except -1 nogil:
    return append(buffer, &item, 4)


cdef inline int append_sized(Buffer* buffer, Slice part) except -1 nogil:
    append_varint(buffer, part.size)
    return append(buffer, part.data, part.size)
