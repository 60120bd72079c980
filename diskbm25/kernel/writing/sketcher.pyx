# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Makes the column sketches of a segment that has just been written: ranges from its lexicon, codes from its rows."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..base.buffers cimport Slice, append, compare, extend, take_sized, take_varint, whole
from ..base.streams cimport Sink
from ..codec.lexicon cimport find_term, next_term
from ..codec.rows cimport read_row
from ..codec.sketches cimport LONGEST_EDGE, NO_VALUE, RANGES, SEVERAL, SKETCHED_KEYS, Sketch, code_of
from ..segments.predicate cimport append_filter_term
from ..segments.reader cimport SegmentReader


@cython.final
cdef class Ranges:
    """Divides one filter's ascending values into the ranges of its sketch.

    Each value has a range to itself until the codes run out. From then on neighbours share, so that the ranges hold
    about equal numbers of documents.
    """

    cdef Sink sink
    cdef Sketch sketch
    cdef uint8_t spellings[RANGES][LONGEST_EDGE]
    cdef uint64_t counts[RANGES]
    cdef uint64_t total, depth  # A range takes more values until it has `depth` documents.

    def __cinit__(self, Sink sink not None):
        self.sink = sink

    cdef void add(self, Slice value, uint32_t count) noexcept nogil:
        cdef Slice edge = Slice(value.data, min(value.size, <size_t>LONGEST_EDGE))
        if self.sketch.ranges == RANGES:
            self.coarsen()
        self.total += count
        self.place(edge, edge.size == value.size, count)

    cdef void place(self, Slice edge, bint is_exact, uint64_t count) noexcept nogil:
        cdef uint32_t at = self.sketch.ranges
        if at and (self.counts[at - 1] < self.depth or compare(edge, self.sketch.edges[at - 1]) == 0):
            self.counts[at - 1] += count
            self.sketch.is_exact[at - 1] = False
            return
        if edge.data != self.spellings[at]:
            memcpy(self.spellings[at], edge.data, edge.size)
        self.sketch.edges[at], self.sketch.is_exact[at] = Slice(&self.spellings[at][0], edge.size), is_exact
        self.counts[at] = count
        self.sketch.ranges += 1

    cdef void coarsen(self) noexcept nogil:
        """Joins neighbouring ranges. Each but the last then has `depth` documents, so at most about half remain."""
        cdef uint32_t i
        self.depth, self.sketch.ranges = self.total // (RANGES // 2) + 1, 0
        for i in range(RANGES):
            self.place(self.sketch.edges[i], self.sketch.is_exact[i], self.counts[i])

    cdef int write(self) except -1 nogil:
        cdef uint32_t i
        for i in range(self.sketch.ranges):
            extend(&self.sink.buffer, 1)[0] = self.sketch.edges[i].size << 1 | self.sketch.is_exact[i]
            append(&self.sink.buffer, self.sketch.edges[i].data, self.sketch.edges[i].size)
        return 0


def write_sketches(SegmentReader reader not None, dict sinks not None):
    """Writes a sketch to each of `sinks`, which are keyed by filters' numbers, all below SKETCHED_KEYS."""
    cdef void* by_key[SKETCHED_KEYS]
    cdef uint32_t key, document, end = max(sinks) + 1
    cdef list owned = [(key, Ranges(sink)) for key, sink in sinks.items()]
    memset(by_key, 0, sizeof(by_key))
    for key, ranges in owned:
        by_key[key] = <void*>ranges
    with nogil:
        for key in range(end):
            if by_key[key]:
                divide(reader, key, <Ranges>by_key[key])
        for document in range(reader.parts.documents):
            write_codes(reader, document, by_key, end)
        for key in range(end):
            if by_key[key]:
                (<Ranges>by_key[key]).write()


cdef int divide(SegmentReader reader, uint32_t key, Ranges ranges) except -1 nogil:
    cdef Slice head, term
    reader.spill.size = 0
    append_filter_term(&reader.spill, key, Slice(NULL, 0))
    head = whole(&reader.spill)
    find_term(&reader.term, &reader.parts.terms, head, head.size + LONGEST_EDGE)
    while reader.term.valid:
        term = whole(&reader.term.term)
        if term.size < head.size or compare(Slice(term.data, head.size), head):
            break
        ranges.add(Slice(term.data + head.size, term.size - head.size), reader.term.entry.count)
        next_term(&reader.term)
    return 0


cdef int write_codes(SegmentReader reader, uint32_t document, void** by_key, uint32_t end) except -1 nogil:
    cdef uint8_t codes[SKETCHED_KEYS]
    cdef Slice row, value
    cdef uint64_t key
    memset(codes, NO_VALUE, sizeof(codes))
    read_row(&reader.parts.filters, document, &row, &reader.spill)
    while row.size:
        key = take_varint(&row)
        take_sized(&row, &value)
        if key < end and by_key[key]:
            codes[key] = code_of(&(<Ranges>by_key[key]).sketch, value) if codes[key] == NO_VALUE else SEVERAL
    for key in range(end):
        if by_key[key]:
            extend(&(<Ranges>by_key[key]).sink.buffer, 1)[0] = codes[key]
            (<Ranges>by_key[key]).sink.drain()
    return 0
