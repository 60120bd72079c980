# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Reads the filter values of a query's matches from sketches and rows, and so never a stored document."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from ..base.buffers cimport Slice, reserve
from ..base.streams cimport Pages
from ..codec.rows cimport find_group, find_in_group, read_row
from ..codec.sketches cimport SKETCHED_KEYS, gather_codes, open_sketch
from ..ranking.query cimport Scope
from ..ranking.topk cimport TopK, key_of

cdef enum:
    AT_ONCE = 64  # So many rows are fetched together, so that their cache misses overlap.


cdef class RowCollector(Collector):
    """The base of collectors that read filter values.

    A subclass settles what it can by a sketch in `sift`, and is then given each remaining match's row in `see`.
    """

    def __dealloc__(self):
        free(self.spill.data)
        free(self.codes.data)
        free(self.sketch.spill.data)

    cdef int enter(self, Scope* scope, Column* column) except -1 nogil:
        """Opens a column's sketch in a segment. One name's column has none, since a sketch is of the whole filter."""
        cdef Pages* stream = scope.segment.sketches[column.key] if column.key < SKETCHED_KEYS else NULL
        self.scope = scope
        return open_sketch(&self.sketch, NULL if column.head.size else stream, scope.segment.documents)

    cdef uint8_t* codes_of(self, const uint32_t* documents, uint32_t count) except NULL nogil:
        reserve(&self.codes, count)
        gather_codes(&self.sketch, documents, count, self.codes.data)
        return self.codes.data

    cdef int collect(
        self, TopK* top, Scope* scope, uint32_t* documents, double* scores, uint32_t count
    ) except -1 nogil:
        cdef Slice rows[AT_ONCE]
        cdef uint32_t i, size
        count = self.sift(scope, documents, scores, count)
        while size := min(count, <uint32_t>AT_ONCE):
            for i in range(size):
                find_group(&scope.segment.filters, documents[i], &rows[i])
            for i in range(size):
                find_in_group(documents[i], &rows[i])
            for i in range(size):
                if rows[i].data == NULL:
                    read_row(&scope.segment.filters, documents[i], &rows[i], &self.spill)
                self.see(rows[i], key_of(scores[i], scope.first + documents[i]))
            documents, scores, count = documents + size, scores + size, count - size
        top.least = self.least()
        return 0

    cdef int see(self, Slice row, uint64_t hit) except -1 nogil:
        """Takes one match: its row, and its score and number as a key of the top k."""
        return 0

    cdef uint64_t least(self) noexcept nogil:
        """No match whose key is below this is wanted."""
        return 0
