cimport cython
from libc.stdint cimport uint32_t

from ..base.buffers cimport Buffer
from ..segments.segment cimport Parts
from .query cimport Query, Scope


@cython.final
cdef class Admission:
    cdef Buffer cursors  # one for each term, and then for each excluded term
    cdef Buffer spill

    cdef int open(self, Query query, Scope* scope) except -1 nogil
    cdef bint admits(self, Query query, Parts* segment, uint32_t document) except -1 nogil
    cdef double share(self, Query query, Parts* segment) except -1 nogil


cdef inline bint tests_terms(Query query) noexcept nogil:
    """Then `admits` moves cursors, and so needs its documents in order."""
    return query.least_terms > 1 or query.excluded_count


cdef inline bint admits_all(Query query, Parts* segment) noexcept nogil:
    return not (segment.dead or query.where is not None or tests_terms(query))
