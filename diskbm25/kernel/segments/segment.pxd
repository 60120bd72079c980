cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from ..base.buffers cimport load32
from ..base.streams cimport Pages, cell, page, page_number
from ..codec.blocks cimport BLOCK_ROOM, Formula, ShortLengths, loops
from ..codec.lexicon cimport Entry, Lexicon
from ..codec.postings cimport Cursor, Lists
from ..codec.rows cimport Rows
from ..codec.sketches cimport SKETCHED_KEYS

cdef enum:
    # A short length of this much stands for any from here up, and the full table then has the true one.
    LONG = 255

# One segment as of one commit: what code without the GIL needs of it.
cdef struct SegmentView:
    uint32_t documents, dead
    uint32_t length_shift, length_mask  # a length takes 1 << length_shift bytes
    float a, b  # Its stored dampings were computed with these.
    Lists lists
    # `numbers` leads from an id to its document, and `ids` leads back.
    Lexicon terms, numbers
    Rows ids, filters
    Pages* frames  # the stored documents; NULL if there are none, or in format 1
    Pages* frame_offsets
    Pages* lengths
    Pages* short_lengths  # a byte each, at most LONG; or NULL
    Pages* field_lengths  # NULL unless it has positions and several fields
    Pages* sketches[SKETCHED_KEYS]  # NULL for a filter that has none
    Pages* tombstones
    # The latest deletes, from which a cached count of dead postings catches up.
    Pages* recent

cdef struct DeadCount:
    uint64_t list  # The list is known by its first skip, plus one so that 0 marks an empty slot.
    uint32_t postings
    uint32_t as_of  # how many of the segment's documents were dead when they were counted


@cython.final
cdef class DeadCounts:
    cdef DeadCount* slots
    cdef uint32_t size
    cdef cython.pymutex lock


@cython.final
cdef class Segment:
    cdef SegmentView parts
    cdef readonly dict streams
    cdef readonly DeadCounts dead_counts

    cdef int64_t live_postings(self, Entry* entry, Cursor* cursor) except -1 nogil


cdef int gather_lengths(
    SegmentView* segment, const uint32_t* documents, uint32_t count, uint32_t* lengths
) except -1 nogil
cdef void prefetch_lengths(SegmentView* segment, const uint32_t* documents, uint32_t count) noexcept nogil


cdef inline int score_postings(
    SegmentView* segment, const uint32_t* documents, const uint32_t* frequencies, uint32_t count,
    Formula formula, float* out,
) except -1 nogil:
    """Scores ascending postings, at least one and at most a block.

    Their lengths are usually short and on one page, and one loop then reads and scores them. It reports a LONG one, and
    they are scored again with their full lengths.
    """
    cdef uint32_t lengths[BLOCK_ROOM]
    cdef Pages* table = segment.short_lengths
    cdef uint64_t number
    if table != NULL:
        number = page_number(table, documents[0])
        if documents[count - 1] < (number + 1) * table.page_size:
            short_lengths = ShortLengths(page(table, number), number * table.page_size)
            if not loops.score_short(documents, frequencies, count, short_lengths, formula, out):
                return 0
    gather_lengths(segment, documents, count, lengths)
    loops.score(frequencies, lengths, count, formula, out)
    return 0


cdef inline bint is_dead(SegmentView* segment, uint32_t document) except -1 nogil:
    return segment.dead and cell(segment.tombstones, document // 8, 1)[0] >> (document % 8) & 1


cdef inline int length_at(SegmentView* segment, uint32_t document) except -1 nogil:
    return load32(cell(segment.lengths, <uint64_t>document << segment.length_shift, 1)) & segment.length_mask


cdef inline int field_length(SegmentView* segment, uint32_t document, uint32_t field) except -1 nogil:
    cdef uint64_t number = <uint64_t>document * segment.lists.fields + field
    return load32(cell(segment.field_lengths, number << segment.length_shift, 1)) & segment.length_mask
