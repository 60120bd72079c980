cimport cython
from libc.stdint cimport uint8_t, uint32_t

from ..base.buffers cimport Buffer, Slice, append, extend
from ..codec.lexicon cimport FILTER_TERM

cdef enum Kind:
    ALL_OF, ANY_OF, NONE_OF, WITHIN

cdef struct Node:
    Kind kind
    uint32_t size  # in nodes, with its descendants, which follow it
    uint32_t key, first_edge, edges


@cython.final
cdef class Predicate:
    cdef Buffer nodes, edges
    cdef object tree  # owns the edges' bytes

    cdef bint accepts(self, Slice row) except -1 nogil


cdef inline int append_filter_term(Buffer* out, uint32_t key, Slice value) except -1 nogil:
    """Each filter value is also a term, whose list has the documents with that value."""
    cdef uint8_t* head = extend(out, 4)
    head[0], head[1], head[2], head[3] = FILTER_TERM, key >> 16, key >> 8, key
    return append(out, value.data, value.size)
