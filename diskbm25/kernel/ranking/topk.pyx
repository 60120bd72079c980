# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""The k best hits so far.

The threshold is read once a window, so a heap's work for every hit would be wasted. Hits are appended,
and the best k are selected whenever a good many more have gathered. No branch depends on a key.
"""

from libc.stdint cimport uint32_t, uint64_t

from ..base.buffers cimport reserve
from ..base.sorting cimport arrange


cdef int offer(TopK* top, uint32_t first, uint32_t* documents, double* sums, uint32_t count) except -1 nogil:
    """Appends the hits that reach `top.least`, and raises that to the kth best once a quarter more than k are held."""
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
