cimport cython

from .buffers cimport Buffer, Slice


@cython.final
cdef class Predicate:
    cdef Buffer nodes, edges
    cdef object tree  # owns the edges' bytes

    cdef bint accepts(self, Slice row) except -1 nogil
