# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""A partial quicksort of 64-bit keys, in which no branch depends on a key."""

from libc.stdint cimport uint64_t

cdef enum:
    FEW = 16  # So few keys are ordered by counting, for each, those that are greater.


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
    """Moves the keys that are greater than a pivot before it, and returns the pivot's place.

    The pivot is the median of three keys that a hash picks, so no order of scores is a bad one.
    """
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
    """Sorts up to FEW keys. They must be distinct, or two would be given the same place."""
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
