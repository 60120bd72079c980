cimport cython
from libc.stdint cimport uint32_t

from ..base.buffers cimport Buffer
from ..segments.segment cimport SegmentView
from .query cimport Query, Scope, needs_all_terms
from .window cimport Window


@cython.final
cdef class Admission:
    cdef Buffer cursors  # one for each term, and then for each excluded term
    cdef Buffer spill

    cdef int open(self, Query query, Scope* scope) except -1 nogil
    cdef bint admits(self, Query query, SegmentView* segment, uint32_t document) except -1 nogil
    cdef int screen(self, Query query, Window* window) except -1 nogil
    cdef int collect(self, Query query, Scope* scope, Window* window) except -1 nogil
    cdef double share(self, Query query, SegmentView* segment) except -1 nogil


cdef inline bint counts_terms(Query query) noexcept nogil:
    """Whether `admits` must count a document's terms. An intersection has already checked that it has them all."""
    return query.least_terms > 1 and not needs_all_terms(query)


cdef inline bint tests_terms(Query query) noexcept nogil:
    """Whether `admits` reads posting lists. Cursors only move forward, so its documents must then ascend."""
    return counts_terms(query) or query.excluded_count


cdef inline bint admits_all(Query query, SegmentView* segment) noexcept nogil:
    return not (segment.dead or query.where is not None or tests_terms(query))
