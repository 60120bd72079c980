# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Writes a segment's lengths, lexicons and posting lists, for flushes and merges alike."""

cimport cython
from libc.stdint cimport uint16_t, uint32_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from ..base.buffers cimport Slice, append, extend
from ..codec.blocks cimport BLOCK, pack_narrowly
from ..codec.lexicon cimport GROUP, Entry, LexiconWriter, rank_at, ranks_of
from ..codec.positions cimport PositionWriter
from ..codec.postings cimport Skip, pack_damping
from ..segments.segment cimport LONG

cdef enum:
    MOSTLY_SHORT = 100  # Up to this average length few documents are LONG, so a second table of one byte each pays.


@cython.final
cdef class Encoder:
    """Takes a segment's lengths, ids and posting lists, each in order, and writes their streams.

    `sink(name)` opens a stream. Stored dampings are computed with `a` and `b`, which must be positive. Positions are
    kept if the number of `fields` is given. `text_group` of the text's terms make a group of the lexicon.
    """

    def __cinit__(
        self, sink, uint32_t block, float a, float b, uint32_t longest, double average_length, uint32_t fields=0,
        uint32_t text_group=GROUP,
    ):
        if not 0 < block <= BLOCK:
            raise ValueError(f"a block holds 1 to {BLOCK} postings")
        self.postings, self.skips, self.lengths = sink("postings"), sink("skips"), sink("lengths")
        self.terms = LexiconWriter(sink("terms"), sink("terms.index"), block, fields > 0, text_group)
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

    cdef int room(self) except -1 nogil:
        """How many more postings the block takes. It ends a full one, so ask only if there is another posting.

        Postings that have positions come no more at a time than this, and `positions` takes theirs before the next.
        """
        if self.waiting == self.block:
            write_long_block(self)
        return self.block - self.waiting

    cdef int add_postings(
        self, const uint32_t* documents, const uint32_t* frequencies, const uint32_t* lengths, uint32_t count
    ) except -1 nogil:
        cdef uint32_t part, done = 0
        if count and self.entry.count == 0:
            self.entry.first = self.base = documents[0]
        while done < count:
            part = min(count - done, <uint32_t>self.room())
            fill_block(self, documents + done, frequencies + done, lengths + done, part)
            done += part
        return 0

    cdef int end_list(self, Slice term, uint32_t majority=0) except -1 nogil:
        """Ends the list, and adds its term to the lexicon. An empty one is dropped, unless its word has a `majority`.
        """
        cdef Entry* entry = &self.entry
        cdef Skip skip
        if entry.count > self.block:
            write_long_block(self)
        elif entry.count:
            write_block(self, &skip, False)
            entry.gap_bits, entry.frequency_bits = skip.gap_bits, skip.frequency_bits
        elif majority == 0:
            return 0
        entry.size, entry.majority = self.postings.position() - entry.offset, majority
        entry.positions_size = 0 if self.positions is None else self.positions.data.position() - entry.positions
        rank_dampings(self)
        self.terms.add(term, entry)
        entry.count, entry.skip = 0, self.skips.position() // sizeof(Skip)
        entry.offset += entry.size
        entry.positions += entry.positions_size
        return 0


cdef void fill_block(
    Encoder encoder, const uint32_t* documents, const uint32_t* frequencies, const uint32_t* lengths, size_t count
) noexcept nogil:
    """Each loop is simple enough for the compiler to make it a vector loop."""
    cdef size_t i, at = encoder.waiting
    cdef float a = encoder.a, b = encoder.b
    encoder.gaps[at] = documents[0] - encoder.base
    for i in range(1, count):
        encoder.gaps[at + i] = documents[i] - documents[i - 1] - 1
    for i in range(count):
        encoder.frequencies[at + i] = frequencies[i] - 1
    for i in range(count):
        encoder.dampings[at + i] = pack_damping((a + b * lengths[i]) / frequencies[i])
    encoder.waiting += count
    encoder.entry.count += count
    encoder.base = documents[count - 1] + 1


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
    if encoder.positions is not None:
        encoder.positions.end_block(encoder.frequencies, is_long)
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
