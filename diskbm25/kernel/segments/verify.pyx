# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Checks that a segment's parts agree with each other, by reading every one of them."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset, strlen

from ..base.buffers cimport Slice, append, compare, corrupt, load32, load64, take, take_sized, take_varint, whole
from ..base.streams cimport cell
from ..codec.lexicon cimport (
    FILTER_TERM, RANKS, STOP_TERM, WORD_TERM, Entry, Lexicon, find_term_of, kind_of, next_term, rank_at, ranks_of,
    seek_term, start_terms,
)
from ..codec.positions cimport Extent, place_bits, read_positions
from ..codec.postings cimport END, Cursor, frequency_in, load_block, next_block, open_list, pack_damping
from ..codec.rows cimport read_row
from ..codec.sketches cimport NO_VALUE, SEVERAL, SKETCHED_KEYS, Sketch, code_of, gather_codes, open_sketch
from .reader cimport Renumbering, SegmentReader
from .segment cimport Segment, SegmentView, field_length, gather_lengths, is_dead, length_at


def verify(Segment segment not None, bint has_filters, bytes weights not None):
    """Returns a segment's numbers of terms and postings and its live documents' total length.

    `weights` has a byte for each field. Raises CorruptIndex at the first disagreement.
    """
    cdef SegmentReader reader = SegmentReader(segment), finder = SegmentReader(segment)
    cdef uint64_t terms, postings = 0, live_length = 0, by_lists = 0, by_lengths = 0, length
    cdef uint32_t document, as_searched
    cdef uint64_t by_values = 0, by_rows = 0, by_positions = 0, by_fields = 0, unused = 0, placed = 0
    cdef const uint8_t* field_weights = weights
    cdef uint32_t field, kind
    if reader.parts.lists.positions != NULL and reader.parts.lists.fields != len(weights):
        corrupt("a segment has another number of fields than its index")
    Renumbering(segment, 0)  # Making this checks that the tombstones add up.
    with nogil:
        terms = verify_lexicon(reader, finder, &reader.parts.terms)
        verify_lexicon(reader, finder, &reader.parts.numbers)
        verify_ids(reader)
        verify_recent(reader.parts)
        start_terms(&reader.term, &reader.parts.terms)
        while next_term(&reader.term):
            kind = kind_of(whole(&reader.term.term))
            verify_list(reader, &by_lists if kind == 0 else &by_values if kind == FILTER_TERM else &unused)
            postings += 0 if kind else reader.term.entry.count
            verify_key(reader, finder)
            if kind <= STOP_TERM and reader.parts.lists.positions != NULL:
                placed = verify_positions(reader, placed, field_weights, &unused if kind else &by_positions)
            elif reader.parts.lists.positions != NULL and reader.term.entry.positions_size:
                corrupt("a filter value has positions")
        if reader.parts.lists.positions != NULL and placed != reader.parts.lists.positions.size:
            corrupt("some positions belong to no list")
        for document in range(reader.parts.documents):
            length = length_at(reader.parts, document)
            gather_lengths(reader.parts, &document, 1, &as_searched)
            if as_searched != length:
                corrupt("a document's two lengths differ")
            by_lengths += length * fingerprint(document)
            live_length += 0 if is_dead(reader.parts, document) else length
            for field in range(reader.parts.lists.fields if reader.parts.field_lengths != NULL else 0):
                by_fields += field_length(reader.parts, document, field) * fingerprint(<uint64_t>field << 32 | document)
            if has_filters:
                by_rows += count_values(reader, document) * fingerprint(document)
        if by_values != by_rows:
            corrupt("a document's filter values are not those that its lists say")
        if reader.parts.field_lengths != NULL and by_positions != by_fields:
            corrupt("a field's length is not the number of its positions")
        if by_lists != by_lengths:
            corrupt("a document's length is not the sum of its terms' frequencies")
    for key in range(SKETCHED_KEYS):
        verify_sketch(reader, key)
    return terms, postings, live_length


def decode_all(Segment segment not None, uint32_t passes):
    """Decode the lists of several blocks and do nothing with them: the floor under a search's cost."""
    cdef SegmentReader reader = SegmentReader(segment)
    cdef uint64_t postings = 0
    cdef size_t i, count
    cdef Entry* entry
    with nogil:
        start_terms(&reader.term, &reader.parts.terms)
        while next_term(&reader.term):
            if reader.term.entry.count > reader.parts.lists.block:
                append(&reader.spill, &reader.term.entry, sizeof(Entry))
        count = reader.spill.size // sizeof(Entry)
        for i in range(passes * count):
            entry = <Entry*>reader.spill.data + i % count
            open_list(&reader.cursor, &reader.parts.lists, entry)
            while reader.cursor.base != END:
                load_block(&reader.cursor)
                next_block(&reader.cursor)
            postings += entry.count
    return postings


cdef inline uint64_t fingerprint(uint64_t document) noexcept nogil:
    """A hash of a document's number.

    A count that is stored twice is checked by summing each copy times this hash, and comparing the sums. A counter for
    each document would grow with the corpus.
    """
    document = (document + 1) * 0x9E3779B97F4A7C15ull
    return (document ^ document >> 29) * 0xBF58476D1CE4E5B9ull | 1


cdef uint64_t verify_lexicon(SegmentReader reader, SegmentReader finder, Lexicon* lexicon) except? 0 nogil:
    """Checks that the keys ascend, and that a seek finds each group's first and last. Returns their number."""
    cdef uint64_t count = 0, group = 0
    start_terms(&reader.term, lexicon)
    while next_term(&reader.term):
        if count and compare(whole(&reader.spill), whole(&reader.term.term)) >= 0:
            corrupt("a lexicon is out of order")
        if reader.term.next_group != group:
            group = reader.term.next_group
            start_terms(&finder.term, lexicon)
            if not seek_term(&finder.term, whole(&reader.term.term)):
                corrupt("a lexicon's index does not lead to its terms")
            if count:
                start_terms(&finder.term, lexicon)
                if not seek_term(&finder.term, whole(&reader.spill)):
                    corrupt("a lexicon's index does not lead to its terms")
        reader.spill.size = 0
        append(&reader.spill, reader.term.term.data, reader.term.term.size)
        count += 1
    return count


cdef int verify_key(SegmentReader reader, SegmentReader finder) except -1 nogil:
    cdef Slice key = whole(&reader.term.term)
    cdef uint32_t kind = kind_of(key)
    if kind == FILTER_TERM:
        return 0
    if kind > FILTER_TERM or (kind and reader.parts.lists.positions == NULL):
        corrupt("a lexicon has a kind of key that its segment cannot have")
    if kind == WORD_TERM:
        return verify_word(reader, finder, key)
    return verify_text(Slice(key.data + 1, key.size - 1) if kind else key)


cdef int verify_text(Slice rest) except -1 nogil:
    """Checks that the bytes are UTF-8, with lone surrogates allowed."""
    cdef uint32_t i, point, more, least
    while rest.size:
        point = take(&rest, 1)[0]
        if point < 0x80:
            continue
        more = (point >= 0xC0) + (point >= 0xE0) + (point >= 0xF0)
        if more == 0 or more > rest.size:
            corrupt("a term or a word is not text")
        point, least = point & 0x7F >> more, 0x80 if more == 1 else 0x800 if more == 2 else 0x10000
        for i in range(more):
            if rest.data[i] >> 6 != 2:
                corrupt("a term or a word is not text")
            point = point << 6 | rest.data[i] & 0x3F
        if not least <= point <= 0x10FFFF:
            corrupt("a term or a word is not text")
        take(&rest, more)
    return 0


cdef int verify_word(SegmentReader reader, SegmentReader finder, Slice key) except -1 nogil:
    """A word as written must lead to a term, which each document of the word's list has."""
    cdef Entry* entry = &reader.term.entry
    cdef uint32_t i
    if not find_term_of(&finder.term, &reader.parts.terms, key, &finder.spill) or kind_of(whole(&finder.spill)):
        corrupt("a word leads to no term")
    verify_text(Slice(key.data + 1, strlen(<const char*>key.data + 1)))
    if entry.majority and <uint64_t>entry.majority + entry.count != finder.term.entry.count:
        corrupt("the documents with a word and those without do not add up to its term's")
    open_list(&finder.cursor, &reader.parts.lists, &finder.term.entry)
    open_list(&reader.cursor, &reader.parts.lists, &reader.term.entry)
    while reader.cursor.base != END:
        load_block(&reader.cursor)
        for i in range(reader.cursor.count):
            if reader.cursor.frequencies[i] != 1 or not frequency_in(&finder.cursor, reader.cursor.documents[i]):
                corrupt("a word's postings are not among those of its term")
        next_block(&reader.cursor)
    return 0


cdef int verify_ids(SegmentReader reader) except -1 nogil:
    cdef Slice row
    cdef uint32_t live = 0
    start_terms(&reader.term, &reader.parts.numbers)
    while next_term(&reader.term):
        live += reader.live_number() >= 0
        read_row(&reader.parts.ids, reader.term.entry.first, &row, &reader.spill)
        if compare(row, whole(&reader.term.term)):
            corrupt("an id leads to another document")
    if live != reader.parts.documents - reader.parts.dead:
        corrupt("a live document cannot be found by its id")
    return 0


cdef int verify_recent(SegmentView* segment) except -1 nogil:
    cdef uint32_t i, document, least = 0, count = segment.recent.size // 8
    for i in range(count):
        document = load32(cell(segment.recent, i, 8))
        if not least <= document < segment.documents or not is_dead(segment, document):
            corrupt("a recent delete has no tombstone")
        if not segment.dead - count <= load32(cell(segment.recent, i, 8) + 4) < segment.dead:
            corrupt("a recent delete is out of turn")
        least = document + 1
    return 0


cdef int count_values(SegmentReader reader, uint32_t document) except -1 nogil:
    cdef Slice row, value
    cdef int count = 0
    read_row(&reader.parts.filters, document, &row, &reader.spill)
    while row.size:
        take_varint(&row)
        take_sized(&row, &value)
        count += 1
    return count


cdef int verify_sketch(SegmentReader reader, uint32_t key) except -1:
    cdef Sketch sketch
    cdef uint8_t code
    cdef uint32_t i
    memset(&sketch, 0, sizeof(Sketch))
    try:
        with nogil:
            open_sketch(&sketch, reader.parts.sketches[key], reader.parts.documents)
            for i in range(1, sketch.ranges):
                if compare(sketch.edges[i - 1], sketch.edges[i]) >= 0:
                    corrupt("a sketch's ranges are out of order")
            for i in range(reader.parts.documents if sketch.stream else 0):
                gather_codes(&sketch, &i, 1, &code)
                if code != right_code(reader, &sketch, key, i):
                    corrupt("a sketch does not agree with a document's filter values")
    finally:
        free(sketch.spill.data)
    return 0


cdef int right_code(SegmentReader reader, Sketch* sketch, uint32_t key, uint32_t document) except -1 nogil:
    """The code that a document should have in a sketch, by its row."""
    cdef Slice row, value
    cdef uint32_t own, code = NO_VALUE
    read_row(&reader.parts.filters, document, &row, &reader.spill)
    while row.size:
        found = take_varint(&row)
        take_sized(&row, &value)
        if found == key:
            own = code_of(sketch, value)
            if own == NO_VALUE or (sketch.is_exact[own - 1] and compare(sketch.edges[own - 1], value)):
                corrupt("a sketch has no range for a filter's value")
            code = own if code == NO_VALUE else SEVERAL
    return code


cdef int verify_list(SegmentReader reader, uint64_t* weighted_sum) except -1 nogil:
    """Checks a list's bounds and stored ranks against its postings, and adds its frequencies to the sum."""
    cdef SegmentView* segment = reader.parts
    cdef Entry* entry = &reader.term.entry
    cdef Cursor* cursor = &reader.cursor
    cdef uint32_t reached[RANKS]
    cdef uint32_t i, place, document, ranks = ranks_of(entry.count)
    cdef uint16_t damping
    memset(reached, 0, sizeof(reached))
    open_list(cursor, &segment.lists, entry)
    while cursor.base != END:
        load_block(cursor)
        for i in range(cursor.count):
            document = cursor.documents[i]
            weighted_sum[0] += cursor.frequencies[i] * fingerprint(document)
            damping = pack_damping((segment.a + segment.b * length_at(segment, document)) / cursor.frequencies[i])
            if damping < cursor.block.damping or damping < entry.ranked[0]:
                corrupt("a posting scores more than its bound")
            for place in range(ranks):
                reached[place] += damping <= entry.ranked[place]
        next_block(cursor)
    for place in range(ranks):
        if reached[place] < rank_at(place):
            corrupt("a list's starting threshold is too high")
    return 0


cdef uint64_t verify_positions(
    SegmentReader reader, uint64_t start, const uint8_t* weights, uint64_t* weighted_sum
) except? 0 nogil:
    """The list's positions must begin at `start`. Returns where they end."""
    cdef Entry* entry = &reader.term.entry
    cdef Cursor* cursor = &reader.cursor
    cdef Extent extent = Extent(entry.positions, entry.positions + entry.positions_size, entry.skip)
    cdef uint32_t i, j, position, previous
    cdef uint64_t field, frequency
    if extent.start != start:
        corrupt("a list's positions do not start where those before them end")
    open_list(cursor, &reader.parts.lists, entry)
    reader.positions.base = END
    while cursor.base != END:
        load_block(cursor)
        for i in range(cursor.count):
            frequency = previous = 0
            for j in range(read_positions(&reader.positions, cursor, &extent, i)):
                position = (<uint32_t*>reader.positions.found.data)[j]
                if position < previous:
                    corrupt("a posting's positions are out of order")
                field, previous = position >> place_bits(reader.parts.lists.field_bits), position
                frequency += weights[field]
                weighted_sum[0] += fingerprint(field << 32 | cursor.documents[i])
            if frequency != cursor.frequencies[i]:
                corrupt("a posting's frequency is not that of its positions")
        if reader.positions.offset != reader.positions.end:
            corrupt("a block's positions do not end where they should")
        if cursor.remaining == 0 and entry.count > cursor.lists.block:
            if load64(cell(cursor.lists.position_ends, cursor.next_skip - 1, 8)) != extent.end:
                corrupt("a list's positions do not end where its last block's do")
        next_block(cursor)
    return extent.end
