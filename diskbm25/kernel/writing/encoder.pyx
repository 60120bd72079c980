# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Writes a segment's lengths, lexicons and posting lists, for flushes and merges alike."""

cimport cython
from libc.stdint cimport uint16_t, uint32_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from ..base.buffers cimport Slice, append, extend
from ..codec.blocks cimport BLOCK, pack_narrowly
from ..codec.lexicon cimport Entry, LexiconWriter, rank_at, ranks_of
from ..codec.positions cimport PositionWriter
from ..codec.postings cimport Skip, pack_damping
from ..segments.segment cimport LONG

cdef enum:
    MOSTLY_SHORT = 100  # an average length at which few documents are LONG, so a copy of a byte each pays


@cython.final
cdef class Encoder:
    """`sink(name)` opens a stream. Bounds are taken under the positive `a` and `b`.

    Positions are kept if the number of `fields` is given.
    """

    def __cinit__(
        self, sink, uint32_t block, float a, float b, uint32_t longest, double average_length, uint32_t fields=0
    ):
        if not 0 < block <= BLOCK:
            raise ValueError(f"a block holds 1 to {BLOCK} postings")
        self.postings, self.skips, self.lengths = sink("postings"), sink("skips"), sink("lengths")
        self.terms = LexiconWriter(sink("terms"), sink("terms.index"), block, fields > 0)
        self.numbers = LexiconWriter(sink("numbers"), sink("numbers.index"), block)
        if fields:
            self.positions = PositionWriter(sink("positions"), sink("positions.index"), fields)
        if fields > 1:
            self.field_lengths = sink("lengths.fields")
        self.length_shift = (longest > 0xFF) + (longest > 0xFFFF)
        if self.length_shift and average_length <= MOSTLY_SHORT:
            self.short_lengths = sink("lengths.short")
        self.block, self.a, self.b = block, a, b
        self.least = 0xFFFF
        self.histogram = <uint32_t*>calloc(1 << 16, sizeof(uint32_t))
        if self.histogram == NULL:
            raise MemoryError

    def __dealloc__(self):
        free(self.histogram)

    cdef int add_length(self, uint32_t length) except -1 nogil:
        if self.short_lengths is not None:
            extend(&self.short_lengths.buffer, 1)[0] = min(length, <uint32_t>LONG)
            self.short_lengths.drain()
        append(&self.lengths.buffer, &length, 1 << self.length_shift)
        return self.lengths.drain()

    cdef int add_field_length(self, uint32_t length) except -1 nogil:
        append(&self.field_lengths.buffer, &length, 1 << self.length_shift)
        return self.field_lengths.drain()

    cdef int add_id(self, Slice id, uint32_t document) except -1 nogil:
        cdef Entry entry
        memset(&entry, 0, sizeof(Entry))
        entry.count, entry.first = 1, document
        return self.numbers.add(id, &entry)

    cdef int add_posting(self, uint32_t document, uint32_t frequency, uint32_t length) except -1 nogil:
        if self.entry.count == 0:
            self.entry.first = self.base = document
            self.entry.offset = self.postings.position()
            self.entry.skip = self.skips.position() // sizeof(Skip)
            self.entry.positions = 0 if self.positions is None else self.positions.data.position()
            self.has_positions = False
        elif self.waiting == self.block:
            write_long_block(self)
        self.gaps[self.waiting] = document - self.base
        self.frequencies[self.waiting] = frequency - 1
        self.dampings[self.waiting] = pack_damping((self.a + self.b * length) / frequency)
        self.waiting += 1
        self.entry.count += 1
        self.base = document + 1
        return 0

    cdef int add_positions(self, const uint32_t* positions, uint32_t count) except -1 nogil:
        """Those of the last posting. A list has them for every posting or for none."""
        self.has_positions = True
        return self.positions.add(self.waiting - 1, positions, count)

    cdef int end_list(self, Slice term) except -1 nogil:
        """A list with no postings leaves no trace."""
        cdef Skip skip
        if self.entry.count == 0:
            return 0
        if self.entry.count > self.block:
            write_long_block(self)
        else:
            write_block(self, &skip, False)
            self.entry.gap_bits, self.entry.frequency_bits = skip.gap_bits, skip.frequency_bits
        self.entry.size = self.postings.position() - self.entry.offset
        self.entry.positions_size = self.positions.data.position() - self.entry.positions if self.has_positions else 0
        rank_dampings(self)
        self.terms.add(term, &self.entry)
        self.entry.count = 0
        return 0


cdef int write_long_block(Encoder encoder) except -1 nogil:
    cdef Skip skip
    write_block(encoder, &skip, True)
    append(&encoder.skips.buffer, &skip, sizeof(Skip))
    return encoder.skips.drain()


cdef int write_block(Encoder encoder, Skip* skip, bint is_long) except -1 nogil:
    cdef uint32_t i
    cdef uint16_t damping
    skip.last = encoder.base - 1
    skip.gap_bits = pack_narrowly(&encoder.postings.buffer, encoder.gaps, encoder.waiting)
    skip.frequency_bits = pack_narrowly(&encoder.postings.buffer, encoder.frequencies, encoder.waiting)
    if encoder.has_positions:
        encoder.positions.end_block(encoder.frequencies, encoder.waiting, is_long)
    if is_long or ranks_of(encoder.entry.count):
        skip.damping = 0xFFFF
        for i in range(encoder.waiting):
            damping = encoder.dampings[i]
            encoder.histogram[damping] += 1
            encoder.most = max(encoder.most, damping)
            skip.damping = min(skip.damping, damping)
        encoder.least = min(encoder.least, skip.damping)
    encoder.waiting = 0
    return encoder.postings.drain()


cdef void rank_dampings(Encoder encoder) noexcept nogil:
    """Read the list's ranks off the histogram, and clear it."""
    cdef uint32_t place, seen = 0, damping = encoder.least
    if encoder.least > encoder.most:
        return
    for place in range(ranks_of(encoder.entry.count)):
        while seen + encoder.histogram[damping] < rank_at(place):
            seen += encoder.histogram[damping]
            damping += 1
        encoder.entry.ranked[place] = damping
    memset(encoder.histogram + encoder.least, 0, (encoder.most - encoder.least + 1) * sizeof(uint32_t))
    encoder.least, encoder.most = 0xFFFF, 0
