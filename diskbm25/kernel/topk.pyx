# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""The k best hits so far, in a binary heap with the worst on top."""

from libc.stdint cimport uint32_t, uint64_t

from .buffers cimport append


cdef int offer(TopK* top, const uint32_t* documents, const double* scores, uint32_t count, uint32_t first) except -1 nogil:
    cdef uint32_t i
    cdef uint64_t key
    cdef uint64_t* keys
    cdef size_t at
    for i in range(count):
        key = key_of(scores[i], first + documents[i])
        if key < top.least:
            continue
        if top.keys.size // 8 < top.k:
            append(&top.keys, &key, 8)
            if top.keys.size // 8 < top.k:
                continue
            keys = <uint64_t*>top.keys.data
            for at in range(top.k // 2, 0, -1):
                sift(keys, top.k, at - 1, keys[at - 1])
        else:
            sift(<uint64_t*>top.keys.data, top.k, 0, key)
        top.least = (<uint64_t*>top.keys.data)[0]
    return 0


cdef size_t finish(TopK* top) except? 0 nogil:
    """Put the keys in order, best first, and return how many there are."""
    cdef uint64_t* keys = <uint64_t*>top.keys.data
    cdef size_t at, count = top.keys.size // 8
    cdef uint64_t moved
    for at in range(count // 2, 0, -1):
        sift(keys, count, at - 1, keys[at - 1])
    for at in range(count, 1, -1):
        moved, keys[at - 1] = keys[at - 1], keys[0]
        sift(keys, at - 1, 0, moved)
    return count


cdef inline void sift(uint64_t* keys, size_t count, size_t at, uint64_t key) noexcept nogil:
    cdef size_t child = 2 * at + 1
    while child < count:
        child += child + 1 < count and keys[child + 1] < keys[child]
        if key <= keys[child]:
            break
        keys[at] = keys[child]
        at, child = child, 2 * child + 1
    keys[at] = key
