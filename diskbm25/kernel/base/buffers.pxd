"""Growable buffers and checked varints. All inline, so there is no module to import."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport realloc
from libc.string cimport memcmp, memcpy, memset

from .bits cimport swap_bytes

cdef extern from *:
    """
    #include <stdint.h>
    #ifdef __linux__
    #include <sys/mman.h>
    #endif
    /* A flush writes all over tens of megabytes, where small pages mean many faults and TLB misses. */
    static inline void prefer_huge_pages(void *data, size_t size) {
    #ifdef MADV_HUGEPAGE
        uintptr_t start = (uintptr_t)data & ~(uintptr_t)4095;
        if (size >= 4 << 20) madvise((void *)start, (uintptr_t)data + size - start, MADV_HUGEPAGE);
    #endif
    }
    """
    void prefer_huge_pages(void* data, size_t size) nogil

cdef enum:
    SLACK = 32  # readable bytes past the end of every page and buffer, so vector loads need no tail case

cdef struct Buffer:
    uint8_t* data
    size_t size
    size_t capacity

cdef struct Slice:
    const uint8_t* data
    size_t size


cdef inline int corrupt(const char* damage) except -1 with gil:
    from diskbm25.errors import CorruptIndex
    raise CorruptIndex(damage.decode())


cdef inline int reserve(Buffer* buffer, size_t extra) except -1 nogil:
    cdef size_t needed = buffer.size + extra + SLACK
    cdef void* grown
    if needed > buffer.capacity:
        needed = max(needed, buffer.capacity + buffer.capacity // 2)
        grown = realloc(buffer.data, needed)
        if grown == NULL:
            raise MemoryError
        prefer_huge_pages(grown, needed)
        buffer.data = <uint8_t*>grown
        buffer.capacity = needed
    return 0


cdef inline uint8_t* extend(Buffer* buffer, size_t size) except NULL nogil:
    """Lengthen the buffer, and return its new, uninitialised part."""
    reserve(buffer, size)
    buffer.size += size
    return buffer.data + buffer.size - size


cdef inline int grow_zeroed(Buffer* buffer, size_t size) except -1 nogil:
    cdef size_t extra = size - min(size, buffer.size)
    memset(extend(buffer, extra), 0, extra)
    return 0


cdef inline int append(Buffer* buffer, const void* data, size_t size) except -1 nogil:
    if size:
        memcpy(extend(buffer, size), data, size)
    return 0


cdef inline int append_short(Buffer* buffer, Slice part) except -1 nogil:
    """For a part of a page or a buffer. A fixed size compiles to one move, and both sides have SLACK."""
    if part.size > 16:
        return append(buffer, part.data, part.size)
    memcpy(extend(buffer, part.size), part.data, 16)
    return 0


cdef inline int append_varint(Buffer* buffer, uint64_t value) except -1 nogil:
    reserve(buffer, 10)
    while value >= 128:
        buffer.data[buffer.size] = <uint8_t>(value | 128)
        buffer.size += 1
        value >>= 7
    buffer.data[buffer.size] = <uint8_t>value
    buffer.size += 1
    return 0


cdef inline const uint8_t* take(Slice* rest, size_t size) except NULL nogil:
    if size > rest.size:
        corrupt("a record is cut short")
    rest.data += size
    rest.size -= size
    return rest.data - size


cdef inline int64_t take_varint(Slice* rest) except -1 nogil:
    cdef uint64_t byte = take(rest, 1)[0], value = byte & 127
    cdef int shift = 7
    while byte >= 128:
        if shift > 49:
            corrupt("a number is too long")
        byte = take(rest, 1)[0]
        value |= (byte & 127) << shift
        shift += 7
    return value


cdef inline int take_sized(Slice* rest, Slice* part) except -1 nogil:
    part.size = take_varint(rest)
    part.data = take(rest, part.size)
    return 0


cdef inline uint32_t load32(const uint8_t* at) noexcept nogil:
    cdef uint32_t value
    memcpy(&value, at, 4)
    return value


cdef inline uint64_t load64(const uint8_t* at) noexcept nogil:
    cdef uint64_t value
    memcpy(&value, at, 8)
    return value


cdef inline Slice whole(Buffer* buffer) noexcept nogil:
    return Slice(buffer.data, buffer.size)


cdef inline Slice slice_of(bytes data) noexcept:
    return Slice(<const uint8_t*><const char*>data, len(data))


cdef inline int compare(Slice left, Slice right) noexcept nogil:
    cdef size_t shared = min(left.size, right.size)
    cdef int order = memcmp(left.data, right.data, shared) if shared else 0
    return order if order else (left.size > right.size) - (left.size < right.size)


cdef inline uint32_t edges_passed(Slice* edges, uint32_t count, Slice value) noexcept nogil:
    """How many of the ascending edges are at or below the value."""
    cdef uint32_t low = 0, middle
    while low < count:
        middle = (low + count) // 2
        if compare(edges[middle], value) <= 0:
            low = middle + 1
        else:
            count = middle
    return low


cdef inline uint64_t prefix_of(Slice key) noexcept nogil:
    """A key's first eight bytes, as a number that sorts as keys do."""
    cdef uint64_t prefix = 0
    cdef size_t i
    if key.size >= 8:
        return swap_bytes(load64(key.data))
    for i in range(key.size):
        prefix |= <uint64_t>key.data[i] << (56 - 8 * i)
    return prefix
