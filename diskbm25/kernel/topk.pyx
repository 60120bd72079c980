# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""The k best hits so far.

The threshold is read once a window, so a heap's work for every hit would be wasted. Hits are appended,
and the best k are selected whenever a good many more have gathered. No branch depends on a key.
"""

from libc.stdint cimport uint32_t, uint64_t

from .buffers cimport reserve

cdef enum:
    FEW = 16  # keys, which are ordered by counting


cdef int offer(TopK* top, uint32_t first, uint32_t* documents, double* sums, uint32_t count) except -1 nogil:
    cdef size_t i, held = top.keys.size // 8
    cdef uint64_t* keys
    reserve(&top.keys, 8 * count)
    keys = <uint64_t*>top.keys.data
    for i in range(count):
        keys[held] = key_of(sums[i], first + documents[i])
        held += keys[held] >= top.least
    if held > top.k + top.k // 4:
        arrange(keys, held, top.k - 1, top.k)
        held, top.least = top.k, keys[top.k - 1]
    top.keys.size = 8 * held
    return 0


cdef size_t finish(TopK* top) except? 0 nogil:
    """Put the best keys in order, and return how many there are."""
    cdef size_t held = top.keys.size // 8
    arrange(<uint64_t*>top.keys.data, held, 0, top.k)
    return min(held, top.k)


cdef void arrange(uint64_t* keys, size_t count, size_t start, size_t end) noexcept nogil:
    """Quicksort distinct keys, greatest first, but only as far as settles the places from start to end."""
    cdef size_t split
    while count > FEW:
        split = partition(keys, count)
        if end <= split + 1:
            count = split
            if start >= split:
                return
            continue
        if start < split:
            arrange(keys, split, start, end)
        start -= min(start, split + 1)
        keys, count, end = keys + split + 1, count - split - 1, end - split - 1
    order_few(keys, count)


cdef inline size_t partition(uint64_t* keys, size_t count) noexcept nogil:
    """Returns the pivot's place. It is drawn by a hash, so no order of scores is a bad one."""
    cdef uint64_t draw = (keys[0] ^ keys[count - 1]) * 0x9E3779B97F4A7C15ull, pivot, key
    cdef size_t i, split = 0, third = count // 3
    cdef size_t low = (draw >> 32) * third >> 32, middle = low + third, high = middle + third
    cdef bint rising = keys[low] < keys[middle]
    cdef size_t median = high if rising == (keys[low] < keys[high]) else low
    median = middle if rising == (keys[middle] < keys[high]) else median
    pivot, keys[median] = keys[median], keys[count - 1]
    for i in range(count - 1):
        key = keys[i]
        keys[i], keys[split] = keys[split], key
        split += key > pivot
    keys[count - 1], keys[split] = keys[split], pivot
    return split


cdef inline void order_few(uint64_t* keys, size_t count) noexcept nogil:
    cdef uint64_t[FEW] few
    cdef size_t i, j, place
    for i in range(FEW):
        few[i] = 0
    for i in range(count):
        few[i] = keys[i]
    for i in range(count):
        place = 0
        for j in range(FEW):
            place += few[j] > few[i]
        keys[place] = few[i]
