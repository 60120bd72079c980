# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""A segment's streams, put together, and its terms' live document frequencies."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free

from ..base.bits cimport prefetch
from ..base.buffers cimport corrupt, load32
from ..base.streams cimport Pages, Stream, cell, page, page_at, page_number
from ..codec.blocks cimport BLOCK, bit_width
from ..codec.lexicon cimport Entry, Lexicon
from ..codec.postings cimport END, Cursor, Lists, Skip, frequency_in, load_documents, next_block, open_list
from ..codec.rows cimport Rows
from ..codec.sketches cimport SKETCHED_KEYS

SKETCHES = {f"sketch.{key}": key for key in range(SKETCHED_KEYS)}

cdef enum:
    MOST_DEAD_COUNTS = 1 << 16
    CACHED_LENGTHS = 1 << 20  # The lengths of fewer documents stay in the CPU's cache, so prefetching would only cost.


@cython.final
cdef class DeadCounts:
    """How many postings of a long list are dead: a direct-mapped cache that outlives commits."""

    def __cinit__(self, uint64_t skips):
        self.size = min(skips + 1, <uint64_t>MOST_DEAD_COUNTS)
        self.slots = <DeadCount*>calloc(self.size, sizeof(DeadCount))
        if self.slots == NULL:
            raise MemoryError

    def __dealloc__(self):
        free(self.slots)


@cython.final
cdef class Segment:
    """One segment as of one commit. It keeps alive the streams that `parts` points into.

    `shape` is the manifest's record of it. `dead_counts` may come from the same segment in an earlier commit.
    """

    def __cinit__(self, shape, dict streams not None, DeadCounts dead_counts=None):
        cdef SegmentView* parts = &self.parts
        cdef uint32_t block = shape.block
        self.streams = streams
        parts.documents, parts.dead, parts.length_shift = shape.documents, shape.dead, shape.length_shift
        parts.a, parts.b = shape.a, shape.b
        cdef bint has_positions = "positions" in streams
        cdef uint32_t fields = len(shape.field_lengths) or 1
        parts.lists = Lists(
            pages(streams, "postings"), pages(streams, "skips"), block, parts.documents, NULL, NULL,
            fields, bit_width(fields - 1),
        )
        if has_positions:
            parts.lists.positions = pages(streams, "positions")
            parts.lists.position_ends = pages(streams, "positions.index")
        if fields > 1:
            parts.field_lengths = pages(streams, "lengths.fields")
        parts.terms = Lexicon(pages(streams, "terms"), pages(streams, "terms.index"), block, has_positions)
        parts.numbers = Lexicon(pages(streams, "numbers"), pages(streams, "numbers.index"), block, False)
        parts.ids = Rows(pages(streams, "ids"), pages(streams, "ids.index"))
        parts.filters = Rows(pages(streams, "filters"), pages(streams, "filters.index"))
        if "dictionaries" in streams:
            parts.frames, parts.frame_offsets = pages(streams, "documents"), pages(streams, "documents.index")
        for name in streams.keys() & SKETCHES:
            parts.sketches[<uint32_t>SKETCHES[name]] = pages(streams, name)
        parts.lengths = pages(streams, "lengths")
        if "lengths.short" in streams or parts.length_shift == 0:
            parts.short_lengths = pages(streams, "lengths.short") if parts.length_shift else parts.lengths
        parts.tombstones, parts.recent = pages(streams, "tombstones"), pages(streams, "recent")
        if not (
            0 < block <= BLOCK
            and parts.dead <= parts.documents < 1u << 31
            and parts.length_shift <= 2
            and parts.lengths.size == <uint64_t>parts.documents << parts.length_shift
            and (parts.short_lengths == NULL or parts.short_lengths.size == parts.documents)
        ):
            corrupt("a segment's record is impossible")
        parts.length_mask = (0xFF, 0xFFFF, 0x7FFFFFFF)[shape.length_shift]
        if parts.dead:
            self.dead_counts = dead_counts or DeadCounts(parts.lists.skips.size // sizeof(Skip))

    cdef int64_t live_postings(self, Entry* entry, Cursor* cursor) except -1 nogil:
        """A list's live document frequency. It moves `cursor`. Short lists are counted afresh, and long ones cached."""
        cdef SegmentView* parts = &self.parts
        cdef DeadCount* slot
        cdef DeadCount known
        if parts.dead == 0 or entry.count == 0:
            return entry.count
        if entry.count <= parts.lists.block:
            return entry.count - count_dead(parts, entry, cursor)

        slot = &self.dead_counts.slots[entry.skip % self.dead_counts.size]
        with self.dead_counts.lock:
            known = slot[0]
        if known.list != entry.skip + 1 or not known.as_of <= parts.dead <= known.as_of + parts.recent.size // 8:
            known.postings = count_dead(parts, entry, cursor)
        elif known.as_of < parts.dead:
            known.postings += count_newly_dead(parts, entry, cursor, known.as_of)
        with self.dead_counts.lock:
            slot[0] = DeadCount(entry.skip + 1, known.postings, parts.dead)
        return entry.count - known.postings


cdef Pages* pages(dict streams, str name) except NULL:
    cdef Stream stream = streams.get(name)
    if stream is None:
        corrupt("a segment lacks a stream")
    return &stream.pages


cdef int64_t count_dead(SegmentView* segment, Entry* entry, Cursor* cursor) except -1 nogil:
    cdef uint32_t i, document, dead = 0, page_bits = 8 * segment.tombstones.page_size, start = 0, end = 0
    cdef const uint8_t* bits = NULL
    open_list(cursor, &segment.lists, entry)
    while cursor.base != END:
        load_documents(cursor)
        for i in range(cursor.count):
            document = cursor.documents[i]
            if document >= end:
                start = document - document % page_bits
                end = start + page_bits
                bits = cell(segment.tombstones, start // 8, 1)
            dead += bits[(document - start) // 8] >> (document % 8) & 1
        next_block(cursor)
    return dead


cdef int64_t count_newly_dead(SegmentView* segment, Entry* entry, Cursor* cursor, uint32_t since) except -1 nogil:
    """Counts the list's documents that were deleted after the segment's first `since` deletes.

    `recent` lists the latest deletes in the order of their documents, each with how many deletes came before it.
    """
    cdef uint32_t i, dead = 0
    cdef const uint8_t* death
    open_list(cursor, &segment.lists, entry)
    for i in range(segment.recent.size // 8):
        death = cell(segment.recent, i, 8)
        if load32(death + 4) >= since:
            dead += frequency_in(cursor, load32(death) & 0x7FFFFFFF) > 0
    return dead


cdef int gather_lengths(
    SegmentView* segment, const uint32_t* documents, uint32_t count, uint32_t* lengths
) except -1 nogil:
    """Reads the lengths of one or more ascending documents. These scattered reads are a large search's main cost."""
    cdef uint32_t i, long_ones = 0
    if segment.short_lengths == NULL:
        return gather(segment.lengths, segment.length_shift, segment.length_mask, documents, count, lengths)
    gather(segment.short_lengths, 0, LONG, documents, count, lengths)
    for i in range(count):
        long_ones |= lengths[i] == LONG
    for i in range(count if long_ones else 0):
        if lengths[i] == LONG:
            lengths[i] = length_at(segment, documents[i])
    return 0


cdef inline int gather(
    Pages* table, uint32_t shift, uint32_t mask, const uint32_t* documents, size_t count, uint32_t* out
) except -1 nogil:
    cdef uint64_t offset, number = page_number(table, <uint64_t>documents[0] << shift)
    cdef uint64_t start = number * table.page_size
    cdef const uint8_t* data = page(table, number)
    cdef size_t i
    if <uint64_t>documents[count - 1] << shift < start + table.page_size:
        for i in range(count):
            out[i] = load32(data + ((<uint64_t>documents[i] << shift) - start)) & mask
        return 0
    for i in range(count):
        offset = <uint64_t>documents[i] << shift
        number = page_number(table, offset)
        out[i] = load32(page(table, number) + (offset - number * table.page_size)) & mask
    return 0


cdef void prefetch_lengths(SegmentView* segment, const uint32_t* documents, uint32_t count) noexcept nogil:
    """Prefetches the lengths of documents that are far apart. A prefetch cannot fault, so a page may be NULL."""
    cdef Pages* table = segment.short_lengths
    cdef uint64_t number
    cdef uint32_t i
    if table == NULL or segment.documents < CACHED_LENGTHS or documents[count - 1] - documents[0] < 32 * count:
        return
    for i in range(count):
        number = page_number(table, documents[i])
        prefetch(<void*>(<size_t>page_at(&table.table[number]) + documents[i] - number * table.page_size))
