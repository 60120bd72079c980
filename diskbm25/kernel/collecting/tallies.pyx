# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Counts a query's matches by their filter values: for each value, for each range of values, or as groups."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport free

from ..base.buffers cimport Buffer, Slice, append, extend, grow_zeroed, slice_of
from ..base.sorting cimport arrange
from ..base.strings cimport Strings
from ..ranking.topk cimport document_of
from ..segments.predicate cimport edges_passed
from .values cimport Column, RowCollector, column_of, extreme_value, next_value

cdef struct Bucket:
    uint32_t count
    uint32_t last  # One more than the last document counted, since a list may repeat a value.


@cython.final
cdef class Facet:
    """Counts documents for each of a column's values.

    With `edges`, it counts for each range from one edge up to the next. They are `period` edges for each kind of value
    in turn, and the ranges in the same place of each kind count as one.
    """

    cdef tuple owned
    cdef Column column
    cdef Strings values
    cdef Buffer buckets, edges
    cdef uint32_t period

    def __cinit__(self, tuple column not None, tuple edges=(), uint32_t period=0):
        cdef Slice edge
        self.owned, self.column, self.values, self.period = (column, edges), column_of(column), Strings(), period
        for given in edges:
            edge = slice_of(given)
            append(&self.edges, &edge, sizeof(Slice))
        grow_zeroed(&self.buckets, period * sizeof(Bucket))

    def __dealloc__(self):
        free(self.buckets.data)
        free(self.edges.data)

    cdef inline int count(self, Slice value, uint32_t document) except -1 nogil:
        """Returns whether the value is new."""
        cdef Bucket* bucket
        cdef uint32_t place
        cdef bint is_new = False
        if self.period:  # Bucket 0 takes what lies outside all the ranges.
            place = edges_passed(<Slice*>self.edges.data, self.edges.size // sizeof(Slice), value) % self.period
        else:
            place = self.values.intern(value)
            if is_new := place == self.buckets.size // sizeof(Bucket):
                (<Bucket*>extend(&self.buckets, sizeof(Bucket)))[0] = Bucket(0, 0)
        bucket = <Bucket*>self.buckets.data + place
        bucket[0] = Bucket(bucket.count + (bucket.last != document + 1), document + 1)
        return is_new

    def ranges(self):
        """The count of each range, in the order of the edges."""
        return [(<Bucket*>self.buckets.data)[place].count for place in range(1, self.period)]

    def commonest(self, size_t limit):
        """Maps the commonest values to their counts, with ties in the order of the values. Call it only once."""
        cdef Bucket* buckets = <Bucket*>self.buckets.data
        cdef uint32_t rank, count = self.values.count
        cdef uint32_t* ascending = self.values.sort()
        cdef Buffer memory = Buffer(NULL, 0, 0)
        cdef uint64_t* keys = <uint64_t*>extend(&memory, 8 * <size_t>count)
        cdef Slice value
        found = {}
        try:
            for rank in range(count):
                keys[rank] = <uint64_t>buckets[ascending[rank]].count << 32 | <uint32_t>~rank
            arrange(keys, count, 0, limit)
            for rank in range(min(limit, count)):
                value = self.values.at(ascending[<uint32_t>~keys[rank]])
                found[value.data[:value.size]] = keys[rank] >> 32
        finally:
            free(memory.data)
        return found


cdef class Facets(RowCollector):
    """Counts each match in each facet, and raises `refusal()` once they have more than `most` values between them."""

    cdef readonly list facets
    cdef readonly object columns  # the caller's own description of them
    cdef readonly uint64_t values
    cdef Buffer pointers  # to the facets, for use without the GIL
    cdef uint64_t most
    cdef object refusal

    def __cinit__(self, list facets not None, uint64_t most, refusal, columns=None):
        self.facets, self.most, self.refusal, self.columns = facets, most, refusal, columns
        for facet in facets:
            (<void**>extend(&self.pointers, sizeof(void*)))[0] = <void*><Facet?>facet

    def __dealloc__(self):
        free(self.pointers.data)

    cdef int see(self, Slice row, uint64_t hit) except -1 nogil:
        cdef void** facets = <void**>self.pointers.data
        cdef Slice rest, value
        cdef size_t i
        for i in range(self.pointers.size // sizeof(void*)):
            rest = row
            while next_value(&rest, &(<Facet>facets[i]).column, &value):
                self.values += (<Facet>facets[i]).count(value, document_of(hit))
        return refuse(self) if self.values > self.most else 0


@cython.final
cdef class Groups(Facets):
    """Counts each match under its least value in the one facet. A match that has none is a group of its own."""

    cdef readonly uint64_t loners

    cdef int see(self, Slice row, uint64_t hit) except -1 nogil:
        cdef void* facet = (<void**>self.pointers.data)[0]
        cdef Slice value
        if extreme_value(row, &(<Facet>facet).column, False, &value):
            self.values += (<Facet>facet).count(value, document_of(hit))
        else:
            self.loners += 1
        return refuse(self) if self.values > self.most else 0


cdef int refuse(Facets facets) except -1 with gil:
    raise facets.refusal()
