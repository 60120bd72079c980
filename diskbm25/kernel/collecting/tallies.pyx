# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Counts a query's matches by their filter values: for each value, for each range of values, or as groups."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from ..base.buffers cimport Buffer, Slice, append, edges_passed, extend, grow_zeroed, slice_of
from ..base.sorting cimport arrange
from ..base.strings cimport Strings
from ..codec.sketches cimport NO_VALUE
from ..ranking.query cimport Collector, Scope
from ..ranking.topk cimport TopK, document_of
from .values cimport Column, RowCollector, column_of, extreme_value, next_value

cdef enum:
    AT_ONCE = 256  # Each facet gets its own copy of so many matches, since sifting overwrites them.

cdef struct Bucket:
    uint32_t count
    uint32_t last  # One more than the last document counted, since a list may repeat a value.


@cython.final
cdef class Facet(RowCollector):
    """Counts documents for each of a column's values or, `as_groups`, for each one's least value alone.

    With `edges`, it counts for each range from one edge up to the next. They are `period` edges for each kind of value
    in turn, and the ranges in the same place of each kind count as one.
    """

    cdef tuple owned
    cdef Column column
    cdef Strings values
    cdef Buffer buckets, edges
    cdef uint32_t period
    cdef bint as_groups
    cdef readonly uint64_t ungrouped  # As groups, these are the documents that have no value.
    cdef uint32_t by_code[256]  # in the segment that was last entered
    cdef uint8_t needs_row[256]

    def __cinit__(self, tuple column not None, tuple edges=(), uint32_t period=0, bint as_groups=False):
        cdef Slice edge
        self.owned, self.column, self.values = (column, edges), column_of(column), Strings()
        self.period, self.as_groups = period, as_groups
        for given in edges:
            edge = slice_of(given)
            append(&self.edges, &edge, sizeof(Slice))
        grow_zeroed(&self.buckets, period * sizeof(Bucket))

    def __dealloc__(self):
        free(self.buckets.data)
        free(self.edges.data)

    cdef int sift(self, Scope* scope, uint32_t* documents, double* scores, uint32_t count) except -1 nogil:
        """Counts the matches by their codes, and leaves those whose code does not say which bucket they are in."""
        cdef uint32_t i, kept = 0
        if scope != self.scope:
            self.settle()
            self.enter(scope, &self.column)
            self.classify_codes()
        if self.sketch.stream == NULL:
            return count
        codes = self.codes_of(documents, count)
        for i in range(count):
            self.by_code[codes[i]] += 1
            if self.needs_row[codes[i]]:
                documents[kept] = documents[i]
                kept += 1
        return kept

    cdef void classify_codes(self) noexcept nogil:
        """A code settles the bucket if its range has one value, or lies between two of the facet's own edges."""
        cdef Slice* edges = self.sketch.edges
        cdef uint32_t i
        memset(self.needs_row, True, sizeof(self.needs_row))
        self.needs_row[NO_VALUE] = False
        for i in range(self.sketch.ranges):
            if self.sketch.is_exact[i] or (
                self.period and i + 1 < self.sketch.ranges and self.passed(edges[i]) == self.passed(edges[i + 1])
            ):
                self.needs_row[i + 1] = False

    cdef int settle(self) except -1 nogil:
        """Adds the counts that were kept by code to the buckets. It must be called before the sketch changes."""
        cdef uint32_t i, place
        self.ungrouped += self.by_code[NO_VALUE]
        for i in range(self.sketch.ranges):
            if self.by_code[i + 1] and not self.needs_row[i + 1]:
                place = self.place_of(self.sketch.edges[i])
                (<Bucket*>self.buckets.data)[place].count += self.by_code[i + 1]
        memset(self.by_code, 0, sizeof(self.by_code))
        return 0

    cdef int see(self, Slice row, uint64_t hit) except -1 nogil:
        cdef Slice value
        if not self.as_groups:
            while next_value(&row, &self.column, &value):
                self.count(value, document_of(hit))
        elif extreme_value(row, &self.column, False, &value):
            self.count(value, document_of(hit))
        else:
            self.ungrouped += 1
        return 0

    cdef inline int count(self, Slice value, uint32_t document) except -1 nogil:
        cdef uint32_t place = self.place_of(value)
        cdef Bucket* bucket = <Bucket*>self.buckets.data + place
        bucket[0] = Bucket(bucket.count + (bucket.last != document + 1), document + 1)
        return 0

    cdef inline int place_of(self, Slice value) except -1 nogil:
        """A value's bucket, which is made if need be. With ranges, bucket 0 takes what lies outside them all."""
        cdef uint32_t place = self.passed(value) % self.period if self.period else self.values.intern(value)
        if place == self.buckets.size // sizeof(Bucket):
            (<Bucket*>extend(&self.buckets, sizeof(Bucket)))[0] = Bucket(0, 0)
        return place

    cdef inline uint32_t passed(self, Slice value) noexcept nogil:
        return edges_passed(<Slice*>self.edges.data, self.edges.size // sizeof(Slice), value)

    def __len__(self):
        return self.values.count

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
                # The inverted rank makes the keys distinct, and gives a tie to the lesser value.
                keys[rank] = <uint64_t>buckets[ascending[rank]].count << 32 | <uint32_t>~rank
            arrange(keys, count, 0, limit)
            for rank in range(min(limit, count)):
                value = self.values.at(ascending[<uint32_t>~keys[rank]])
                found[value.data[:value.size]] = keys[rank] >> 32
        finally:
            free(memory.data)
        return found


@cython.final
cdef class Facets(Collector):
    """Gives each match to each facet, and raises `refusal()` once they have more than `most` values between them."""

    cdef readonly list facets
    cdef readonly object columns  # The caller describes the facets here. The kernel does not read it.
    cdef Buffer pointers  # to the facets, for use without the GIL
    cdef uint64_t most
    cdef object refusal

    def __cinit__(self, list facets not None, uint64_t most, refusal, columns=None):
        self.facets, self.most, self.refusal, self.columns = facets, most, refusal, columns
        for facet in facets:
            (<void**>extend(&self.pointers, sizeof(void*)))[0] = <void*><Facet?>facet

    def __dealloc__(self):
        free(self.pointers.data)

    cdef int collect(
        self, TopK* top, Scope* scope, uint32_t* documents, double* scores, uint32_t count
    ) except -1 nogil:
        cdef uint32_t own[AT_ONCE]
        cdef uint32_t size
        while size := min(count, <uint32_t>AT_ONCE):
            for i in range(self.pointers.size // sizeof(void*)):
                memcpy(own, documents, 4 * size)
                (<Facet>(<void**>self.pointers.data)[i]).collect(top, scope, own, scores, size)
            self.require_few()
            documents, count = documents + size, count - size
        return 0

    cdef int finish(self, TopK* top) except -1 nogil:
        for i in range(self.pointers.size // sizeof(void*)):
            (<Facet>(<void**>self.pointers.data)[i]).settle()
        return self.require_few()

    cdef int require_few(self) except -1 nogil:
        cdef uint64_t values = 0
        for i in range(self.pointers.size // sizeof(void*)):
            values += (<Facet>(<void**>self.pointers.data)[i]).values.count
        if values > self.most:
            with gil:
                raise self.refusal()
        return 0
