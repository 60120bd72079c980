# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Whether a document may be a hit: live, with enough terms and no excluded one, and passing the filter.

It is asked only of documents that score well enough, which are few, so none of this weakens pruning.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from ..base.buffers cimport Slice, grow_zeroed
from ..base.streams cimport Pages, cell
from ..codec.postings cimport Cursor, frequency_in, open_list
from ..codec.rows cimport read_row
from ..segments.segment cimport SegmentView, is_dead
from .query cimport Query, Scope, keep, threshold_of
from .window cimport Window

cdef enum:
    SAMPLE = 24  # So many documents are enough to tell whether a filter keeps most.
    AT_ONCE = 32  # candidates admitted between two looks at the threshold


@cython.final
cdef class Admission:
    """Tests candidates against the tombstones, the terms and the filter. `open` it on each segment first."""

    def __dealloc__(self):
        cdef size_t i
        for i in range(self.cursors.size // sizeof(Cursor)):
            free((<Cursor*>self.cursors.data)[i].spill.data)
        free(self.cursors.data)
        free(self.spill.data)

    cdef int open(self, Query query, Scope* scope) except -1 nogil:
        cdef uint32_t j, end = query.term_count + query.excluded_count
        if tests_terms(query):
            grow_zeroed(&self.cursors, end * sizeof(Cursor))
            for j in range(0 if counts_terms(query) else query.term_count, end):
                open_list(<Cursor*>self.cursors.data + j, &scope.segment.lists, &scope.entries[j])
        return 0

    cdef bint admits(self, Query query, SegmentView* segment, uint32_t document) except -1 nogil:
        cdef Cursor* cursors = <Cursor*>self.cursors.data
        cdef uint32_t j, missing = 0
        cdef Slice row
        if is_dead(segment, document):
            return False
        for j in range(query.term_count if counts_terms(query) else 0):
            missing += frequency_in(&cursors[j], document) == 0
            if missing + query.least_terms > query.term_count:
                return False
        for j in range(query.term_count, query.term_count + query.excluded_count):
            if frequency_in(&cursors[j], document):
                return False
        if query.where is None:
            return True
        read_row(&segment.filters, document, &row, &self.spill)
        return query.where.accepts(row)

    cdef int screen(self, Query query, Window* window) except -1 nogil:
        """Drops the candidates that are not admitted, before they are scored. `tests_terms` must be false."""
        cdef uint32_t i, kept = 0
        drop_dead(window)
        if query.where is not None:
            for i in range(window.count):
                window.documents[kept] = window.documents[i]
                kept += self.admits(query, window.segment, window.documents[i])
            window.count = kept
        return 0

    cdef int collect(self, Query query, Scope* scope, Window* window) except -1 nogil:
        """Keeps those of the scored candidates that reach the threshold and are admitted."""
        cdef uint32_t i, kept = 0
        if query.where is None and not tests_terms(query):
            drop_dead(window)
            return keep(query, scope, window.documents, window.scores, window.count)
        for i in range(window.count):
            if window.scores[i] >= threshold_of(query):
                window.documents[kept], window.scores[kept] = window.documents[i], window.scores[i]
                kept += self.admits(query, scope.segment, window.documents[i])
                if kept == AT_ONCE or (kept > query.top.k and not query.counting):
                    keep(query, scope, window.documents, window.scores, kept)
                    kept = 0
        return keep(query, scope, window.documents, window.scores, kept)

    cdef double share(self, Query query, SegmentView* segment) except -1 nogil:
        """Estimates the fraction of the segment that is admitted. `tests_terms` must be false."""
        cdef uint32_t i, admitted = 0
        if query.where is None or segment.documents == 0:
            return 1 - <double>segment.dead / max(segment.documents, 1)
        for i in range(SAMPLE):
            admitted += self.admits(query, segment, <uint64_t>segment.documents * i // SAMPLE)
        return <double>admitted / SAMPLE


cdef int drop_dead(Window* window) except -1 nogil:
    cdef Pages* tombstones = window.segment.tombstones
    cdef const uint8_t* bits = NULL
    cdef uint64_t i, document, start = 0, size = 0, kept = 0
    if window.segment.dead == 0:
        return 0
    for i in range(window.count):
        document = window.documents[i]
        if document - start >= size:
            size = 8 * tombstones.page_size
            start = document - document % size
            bits = cell(tombstones, start // 8, 1)
        window.documents[kept], window.scores[kept] = document, window.scores[i]
        kept += 1 - (bits[(document - start) // 8] >> document % 8 & 1)
    window.count = kept
    return 0
