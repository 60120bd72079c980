# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Writes a segment's lengths, lexicons and posting lists, for flushes and merges alike."""

cimport cython
from libc.stdint cimport uint16_t, uint32_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from ..base.buffers cimport Slice, append, extend
from ..codec.blocks cimport BLOCK, bit_width, pack, packed_size
from ..codec.lexicon cimport Entry, LexiconWriter, rank_at, ranks_of
from ..codec.postings cimport Skip, pack_damping
from ..segments.segment cimport LONG

cdef enum:
    MOSTLY_SHORT = 100  # an average length at which few documents are LONG, so a copy of a byte each pays


@cython.final
cdef class Encoder:
    """`sink(name)` opens a stream. Bounds are taken under the positive `a` and `b`."""

    def __cinit__(self, sink, uint32_t block, float a, float b, uint32_t longest, double average_length):
        if not 0 < block <= BLOCK:
            raise ValueError(f"a block holds 1 to {BLOCK} postings")
        self.postings, self.skips, self.lengths = sink("postings"), sink("skips"), sink("lengths")
        self.terms = LexiconWriter(sink("terms"), sink("terms.index"), block)
        self.numbers = LexiconWriter(sink("numbers"), sink("numbers.index"), block)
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
        elif self.waiting == self.block:
            write_long_block(self)
        self.gaps[self.waiting] = document - self.base
        self.frequencies[self.waiting] = frequency - 1
        self.dampings[self.waiting] = pack_damping((self.a + self.b * length) / frequency)
        self.waiting += 1
        self.entry.count += 1
        self.base = document + 1
        return 0

    cdef int end_list(self, Slice term) except -1 nogil:
        """A list with no postings leaves no trace."""
        cdef Skip skip
        if self.entry.count == 0:
            return 0
        if self.entry.count > self.block:
            write_long_block(self)
        else:
            write_block(self, &skip, ranks_of(self.entry.count) > 0)
            self.entry.gap_bits, self.entry.frequency_bits = skip.gap_bits, skip.frequency_bits
        self.entry.size = self.postings.position() - self.entry.offset
        rank_dampings(self)
        self.terms.add(term, &self.entry)
        self.entry.count = 0
        return 0


cdef int write_long_block(Encoder encoder) except -1 nogil:
    cdef Skip skip
    write_block(encoder, &skip, True)
    append(&encoder.skips.buffer, &skip, sizeof(Skip))
    return encoder.skips.drain()


cdef int write_block(Encoder encoder, Skip* skip, bint bounded) except -1 nogil:
    cdef uint32_t i
    cdef uint16_t damping
    skip.last = encoder.base - 1
    skip.gap_bits = write_numbers(&encoder.postings.buffer, encoder.gaps, encoder.waiting)
    skip.frequency_bits = write_numbers(&encoder.postings.buffer, encoder.frequencies, encoder.waiting)
    if bounded:
        skip.damping = 0xFFFF
        for i in range(encoder.waiting):
            damping = encoder.dampings[i]
            encoder.histogram[damping] += 1
            encoder.most = max(encoder.most, damping)
            skip.damping = min(skip.damping, damping)
        encoder.least = min(encoder.least, skip.damping)
    encoder.waiting = 0
    return encoder.postings.drain()


cdef int write_numbers(Buffer* out, uint32_t* numbers, uint32_t count) except -1 nogil:
    """Returns the width that they were packed to."""
    cdef uint32_t i, union = 0, bits
    for i in range(count):
        union |= numbers[i]
    bits = bit_width(union)
    pack(numbers, bits, count, extend(out, packed_size(bits, count)))
    return bits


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
