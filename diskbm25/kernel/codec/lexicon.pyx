# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""A sorted, front-coded map from terms (or ids) to their posting lists."""

cimport cython
from libc.stdint cimport SIZE_MAX, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memchr, memcpy

from ..base.bits cimport prefetch
from ..base.buffers cimport (
    Slice, append, append_varint, compare, corrupt, extend, load64, prefix_of, take, take_varint, whole,
)
from ..base.streams cimport Sink, cell, view
from .blocks cimport packed_size

cdef enum:
    INDEX_ENTRY = 16  # the first term's prefix, and the group's offset
    LONG_SHARE = 15  # a shared length from here on does not fit its four bits
    VIEW = 1024  # bytes of a group that are looked at together, which is all of one unless its terms are long
    MARGIN = 80  # more bytes than lie between one term's characters and the next one's


@cython.final
cdef class LexiconWriter:
    """Writes terms with their entries to `data`, and each group's first prefix and offset to `index`.

    A group that starts with a term of the text has `text_group` terms.
    """

    def __cinit__(
        self, Sink data not None, Sink index not None, uint32_t block, bint has_positions=False,
        uint32_t text_group=GROUP,
    ):
        if not 0 < text_group <= GROUP:
            raise ValueError(f"a group holds 1 to {GROUP} terms")
        self.text_group = text_group
        self.data = data
        self.index = index
        self.block = block
        self.has_positions = has_positions

    def __dealloc__(self):
        free(self.previous.data)

    cdef int add(self, Slice term, Entry* entry) except -1 nogil:
        """Terms come in ascending order, and their lists lie end to end."""
        if self.room == 0:
            start_group(self, term, entry)
        self.room -= 1
        write_term(&self.data.buffer, &self.previous, term)
        write_entry(&self.data.buffer, entry, self.block)
        if self.has_positions:
            append_varint(&self.data.buffer, entry.majority if kind_of(term) == WORD_TERM else entry.positions_size)
        self.count += 1
        return 0


cdef int start_group(LexiconWriter writer, Slice term, Entry* entry) except -1 nogil:
    cdef uint64_t prefix = prefix_of(term), offset = writer.data.position()
    append(&writer.index.buffer, &prefix, 8)
    append(&writer.index.buffer, &offset, 8)
    writer.index.drain()
    writer.data.drain()
    append_varint(&writer.data.buffer, entry.offset)
    append_varint(&writer.data.buffer, entry.skip)
    if writer.has_positions:
        append_varint(&writer.data.buffer, entry.positions)
    writer.previous.size = 0
    writer.room = GROUP if kind_of(term) else writer.text_group
    return 0


cdef int write_term(Buffer* out, Buffer* previous, Slice term) except -1 nogil:
    cdef size_t shared = shared_size(whole(previous), term)
    append_varint(out, (term.size - shared) << 4 | min(shared, <size_t>LONG_SHARE))
    if shared >= LONG_SHARE:
        append_varint(out, shared - LONG_SHARE)
    append(out, term.data + shared, term.size - shared)
    previous.size = shared
    return append(previous, term.data + shared, term.size - shared)


cdef inline size_t shared_size(Slice left, Slice right) noexcept nogil:
    cdef size_t size = 0
    while size < min(left.size, right.size) and left.data[size] == right.data[size]:
        size += 1
    return size


cdef int write_entry(Buffer* out, Entry* entry, uint32_t block) except -1 nogil:
    if entry.count == 1 and entry.frequency_bits == 0:  # Every id, and about half of all terms, takes this short form.
        return append_varint(out, <uint64_t>entry.first << 1 | 1)
    append_varint(out, <uint64_t>entry.count << 1)
    if entry.count == 0:
        return 0
    append_varint(out, entry.first)
    append_varint(out, entry.size if entry.count > block else entry.frequency_bits << 5 | entry.gap_bits)
    return append(out, entry.ranked, 2 * ranks_of(entry.count))


cdef inline int64_t read_sizes(Slice* rest, size_t* shared) except -1 nogil:
    """Reads how much a term shares with the one before, and returns how much it adds."""
    cdef size_t head = take_varint(rest)
    shared[0] = head & 15
    if shared[0] == LONG_SHARE:
        shared[0] += take_varint(rest)
    return head >> 4


cdef inline int read_term(TermCursor* cursor) except -1 nogil:
    """Reads the next term into `cursor.term`, as far as `kept` allows, and moves the view if the term outruns it."""
    cdef Slice* rest = &cursor.rest
    cdef Buffer* term = &cursor.term
    cdef size_t shared, wanted, added = read_sizes(rest, &shared)
    cdef uint64_t offset
    shared = min(shared, cursor.kept)
    if shared > term.size:
        corrupt("a term shares more than the last one has")
    term.size, wanted = shared, min(added, cursor.kept - shared)
    if cursor.viewed < cursor.group_end and added + MARGIN > rest.size:
        offset = cursor.viewed - rest.size
        append(term, view(cursor.lexicon.data, offset, wanted, &cursor.spill), wanted)
        view_from(cursor, offset + added)
    elif wanted <= 16:  # a fixed size compiles to one move, and both sides have SLACK
        memcpy(extend(term, wanted), take(rest, added), 16)
    else:
        append(term, take(rest, added), wanted)
    return 0


cdef inline int view_from(TermCursor* cursor, uint64_t offset) except -1 nogil:
    if offset > cursor.group_end:
        corrupt("a term lies outside its group")
    cursor.rest.size = min(cursor.group_end - offset, <uint64_t>VIEW)
    cursor.rest.data = view(cursor.lexicon.data, offset, cursor.rest.size, &cursor.spill)
    cursor.viewed = offset + cursor.rest.size
    return 0


cdef inline int read_entry(Slice* rest, Entry* entry, Lexicon* lexicon, uint32_t kind) except -1 nogil:
    """Reads the next entry. `entry` must hold the one before, since this one's lists start where its lists end."""
    read_list(rest, entry, lexicon.block)
    if lexicon.has_positions:
        entry.positions += entry.positions_size
        entry.positions_size = take_varint(rest)
        if kind == WORD_TERM:
            entry.majority, entry.positions_size = entry.positions_size, 0
    return 0


cdef inline int read_list(Slice* rest, Entry* entry, uint32_t block) except -1 nogil:
    cdef uint64_t head = take_varint(rest), shape
    cdef size_t ranked_size
    entry.offset += entry.size
    if entry.count > block:
        entry.skip += (entry.count - 1) // block + 1
    entry.size = entry.gap_bits = entry.frequency_bits = entry.majority = entry.ranked[0] = 0
    if head & 1:
        entry.count = 1
        entry.first = head >> 1
        return 0
    entry.count = head >> 1
    if entry.count == 0:
        return 0
    entry.first = take_varint(rest)
    shape = take_varint(rest)
    if entry.count > block:
        entry.size = shape
    else:
        entry.gap_bits = shape & 31
        entry.frequency_bits = shape >> 5 & 31
        entry.size = packed_size(entry.gap_bits, entry.count) + packed_size(entry.frequency_bits, entry.count)
    ranked_size = 2 * ranks_of(entry.count)
    if ranked_size:
        # A fixed size is copied without a call. What is read past the ranks is SLACK at worst, and is not used.
        memcpy(entry.ranked, take(rest, ranked_size), sizeof(entry.ranked))
    return 0


cdef void start_terms(TermCursor* cursor, Lexicon* lexicon) noexcept nogil:
    """Place a cursor, zeroed or used before, ahead of the first term."""
    cursor.lexicon = lexicon
    cursor.next_group = cursor.rest.size = cursor.term.size = 0
    cursor.valid, cursor.kept = False, SIZE_MAX


cdef bint find_term(TermCursor* cursor, Lexicon* lexicon, Slice term, size_t longest=0) except -1 nogil:
    """Start a cursor and seek, in a time that does not depend on how long the lexicon's other terms are.

    From here on the cursor cuts terms short, but never so short as to change how they compare with `term`, or with
    a key of up to `longest` bytes.
    """
    start_terms(cursor, lexicon)
    cursor.kept = max(term.size, longest) + 1
    return seek_term(cursor, term)


cdef bint find_term_of(TermCursor* cursor, Lexicon* lexicon, Slice word_key, Buffer* spare) except -1 nogil:
    """Moves the cursor to the term of a word as written, and returns whether the lexicon has it.

    The term is built in `spare`. Ascending words mostly have ascending terms, so the cursor goes on from where it is if
    it can.
    """
    cdef const uint8_t* link = <const uint8_t*>memchr(word_key.data, 0, word_key.size)
    cdef size_t size = link - word_key.data - 1 if link != NULL else 0
    if size == 0 or word_key.size < size + 3 or link[1] > size:
        corrupt("a word's key is malformed")
    spare.size = 0
    append(spare, word_key.data + 1, link[1])
    append(spare, link + 2, word_key.size - size - 3)
    if cursor.valid and cursor.lexicon == lexicon and spare.size < cursor.kept:
        if compare(whole(&cursor.term), whole(spare)) <= 0:
            return seek_term(cursor, whole(spare))
    return find_term(cursor, lexicon, whole(spare), LONGEST_WRITTEN)


cdef void free_terms(TermCursor* cursor) noexcept nogil:
    free(cursor.term.data)
    free(cursor.spill.data)


cdef int enter_group(TermCursor* cursor, uint64_t group) except -1 nogil:
    cdef Lexicon* lexicon = cursor.lexicon
    cdef size_t line
    cdef uint64_t start = load64(cell(lexicon.index, group, INDEX_ENTRY) + 8), end = lexicon.data.size
    if group + 1 < lexicon.index.size // INDEX_ENTRY:
        end = load64(cell(lexicon.index, group + 1, INDEX_ENTRY) + 8)
    cursor.group_end = end
    view_from(cursor, start)
    for line in range(1, 5):  # A usual group takes five cache lines.
        prefetch(cursor.rest.data + 64 * line)
    cursor.entry.offset = take_varint(&cursor.rest)
    cursor.entry.skip = take_varint(&cursor.rest)
    cursor.entry.positions = take_varint(&cursor.rest) if lexicon.has_positions else 0
    cursor.entry.size = cursor.entry.positions_size = cursor.entry.count = cursor.term.size = 0
    cursor.next_group = group + 1
    return 0


cdef bint next_term(TermCursor* cursor) except -1 nogil:
    if cursor.rest.size == 0:
        if cursor.next_group >= cursor.lexicon.index.size // INDEX_ENTRY:
            cursor.valid = False
            return False
        enter_group(cursor, cursor.next_group)
    read_term(cursor)
    read_entry(&cursor.rest, &cursor.entry, cursor.lexicon, kind_of(whole(&cursor.term)))
    if cursor.entry.count == 0 and cursor.entry.majority == 0:
        corrupt("a posting list is empty")
    cursor.valid = True
    return True


cdef bint seek_term(TermCursor* cursor, Slice term) except -1 nogil:
    """Move forward to the first term that is not below `term`. Returns whether it is that term."""
    cdef int order = compare(whole(&cursor.term), term) if cursor.valid else -1
    if order < 0:
        skip_groups(cursor, term)
        if cursor.viewed == cursor.group_end:
            skip_terms(cursor, term)
    while order < 0 and next_term(cursor):
        order = compare(whole(&cursor.term), term)
    return order == 0


cdef int skip_terms(TermCursor* cursor, Slice term) except -1 nogil:
    """Pass the group's terms that are below `term`, with no copy, and keep of the last only what the next can share.

    One that shares more with the term before it than that did with `term` is below, and one that shares less is above.
    """
    cdef Slice added, rest = cursor.rest
    cdef Entry entry = cursor.entry
    cdef size_t shared, more, matched = shared_size(whole(&cursor.term), term)
    cdef uint32_t kind = kind_of(whole(&cursor.term))
    while rest.size:
        added.size = read_sizes(&rest, &shared)
        added.data = take(&rest, added.size)
        if shared < matched:
            break
        if shared == matched:
            more = shared_size(added, Slice(term.data + matched, term.size - matched))
            if matched + more == term.size or (more < added.size and added.data[more] > term.data[matched + more]):
                break
            matched += more
        kind = kind if shared else kind_of(added)
        read_entry(&rest, &entry, cursor.lexicon, kind)
        cursor.rest = rest
    cursor.entry, cursor.term.size = entry, 0
    return append(&cursor.term, term.data, matched)


cdef int skip_groups(TermCursor* cursor, Slice term) except -1 nogil:
    """Move to the last group that starts at or below `term`, unless the cursor is in it.

    A cursor that is on a term mostly seeks one that is near, so its steps start short and double.
    """
    cdef Pages* index = cursor.lexicon.index
    cdef uint64_t wanted = prefix_of(term), low = cursor.next_group, high = index.size // INDEX_ENTRY
    cdef uint64_t first = low, step = 1 if cursor.valid else high, middle, prefix
    cdef bint moved = False, below
    while low < high:
        middle = min(low + step - 1, (low + high) // 2)
        prefix = load64(cell(index, middle, INDEX_ENTRY))
        below = prefix < wanted
        if prefix == wanted:
            if not moved and first:  # Reading a group loses the cursor's place, so its own group is searched again too.
                low = first = first - 1
            moved = True
            enter_group(cursor, middle)
            next_term(cursor)
            below = compare(whole(&cursor.term), term) <= 0
        if below:
            low, step = middle + 1, min(2 * step, high)
        else:
            high = middle
    if moved or low > first:
        enter_group(cursor, max(low, first + 1) - 1)
    return 0
