# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Searches the words as written, which a lexicon keeps beside its terms: by their start, or by edit distance."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from ..base.bits cimport trailing_zeros
from ..base.buffers cimport (
    Buffer, Slice, append, append_varint, compare, corrupt, extend, slice_of, take, take_sized, take_varint, whole,
)
from ..base.sorting cimport arrange
from ..codec.lexicon cimport WORD_TERM, TermCursor, find_term_of, free_terms, next_term, seek_term, start_terms
from .reader cimport SegmentReader

cdef enum:
    LONGEST = 63  # characters in a word whose neighbours are sought
    MOST_EDITS = 2
    DEEPEST = LONGEST + MOST_EDITS + 2


@cython.final
cdef class WordFinder:
    """Each search is for one use, and gives (word, term, live documents, edits) for each segment that has the pair."""

    cdef list readers
    cdef Buffer table, found, key, counts, spare
    cdef TermCursor term  # that of the word being counted
    cdef uint64_t words, most_words  # A search stops, and gives None, once it has found more than that.

    def __cinit__(self, segments, uint64_t most_words):
        self.readers, self.most_words = [SegmentReader(segment) for segment in segments], most_words
        for reader in self.readers:
            (<void**>extend(&self.table, sizeof(void*)))[0] = <void*>reader

    def __dealloc__(self):
        free(self.table.data)
        free(self.found.data)
        free(self.key.data)
        free(self.counts.data)
        free(self.spare.data)
        free_terms(&self.term)

    def completions(self, bytes prefix not None, size_t best):
        """The words that start so. With `best`, all but a few beyond that many of the commonest are left out."""
        cdef bytes start = bytes([WORD_TERM]) + prefix
        cdef Slice sought = slice_of(start)
        with nogil:
            complete(self, sought, best)
        return results(self)

    def neighbours(self, str word not None, uint32_t edits):
        """The words within so many edits, of which a swap of two neighbouring characters is one."""
        cdef Automaton automaton
        cdef size_t i
        if len(word) > LONGEST or edits > MOST_EDITS:
            raise ValueError(f"a word has at most {LONGEST} characters and {MOST_EDITS} edits")
        automaton.size, automaton.edits = len(word), edits
        memset(automaton.ascii_masks, 0, sizeof(automaton.ascii_masks))
        for i in range(automaton.size):
            automaton.word[i] = ord(word[i])
            if automaton.word[i] < 128:
                automaton.ascii_masks[automaton.word[i]] |= <uint64_t>2 << i
        with nogil:
            for i in range(self.table.size // sizeof(void*)):
                walk_neighbours(self, <SegmentReader>(<void**>self.table.data)[i], &automaton)
        return results(self)


cdef list results(WordFinder self):
    cdef Slice key, word, rest = whole(&self.found)
    cdef size_t shared
    if self.words > self.most_words:
        return None
    found = []
    while rest.size:
        take_sized(&rest, &key)
        word = word_of(key)
        take(&key, word.size + 2)
        shared = min(take(&key, 1)[0], word.size)
        term = word.data[:shared] + key.data[:key.size]
        found.append((word.data[:word.size], term, take_varint(&rest), take_varint(&rest)))
    return found


cdef inline Slice word_of(Slice key) noexcept nogil:
    """A damaged key may have no end to its word. Reading its term then finds that out."""
    cdef size_t size = 1
    while size < key.size and key.data[size]:
        size += 1
    return Slice(key.data + 1, size - 1)


cdef inline bint starts_with(TermCursor* cursor, Slice start) noexcept nogil:
    """Starts are a few bytes long, so a call to `memcmp` would cost more than this loop."""
    cdef size_t i
    if not cursor.valid or cursor.term.size < start.size:
        return False
    for i in range(start.size):
        if cursor.term.data[i] != start.data[i]:
            return False
    return True


cdef int64_t count_live(WordFinder self, SegmentReader reader) except -1 nogil:
    """The live documents that have the word under the reader's cursor."""
    cdef uint32_t majority = reader.term.entry.majority
    if majority and reader.parts.dead == 0:
        return majority
    cdef int64_t listed = reader.segment.live_postings(&reader.term.entry, &reader.cursor)
    if not majority:
        return listed
    if not find_term_of(&self.term, &reader.parts.terms, whole(&reader.term.term), &self.spare):
        corrupt("a word leads to no term")
    return max(reader.segment.live_postings(&self.term.entry, &reader.cursor) - listed, 0)


cdef int64_t note(WordFinder self, SegmentReader reader, uint32_t edits) except -1 nogil:
    """Notes the word under the reader's cursor if a live document has it, and returns how many do."""
    cdef uint32_t live = count_live(self, reader)
    if live:
        append_varint(&self.found, reader.term.term.size)
        append(&self.found, reader.term.term.data, reader.term.term.size)
        append_varint(&self.found, live)
        append_varint(&self.found, edits)
    return live


# Completions


cdef int complete(WordFinder self, Slice start, size_t best) except -1 nogil:
    """Walks the segments side by side, so that each word's whole count is known before the next."""
    cdef void** readers = <void**>self.table.data
    cdef size_t i, before, steps, count = self.table.size // sizeof(void*)
    cdef uint64_t live, floor = 0
    for i in range(count):
        start_terms(&(<SegmentReader>readers[i]).term, &(<SegmentReader>readers[i]).parts.terms)
        seek_term(&(<SegmentReader>readers[i]).term, start)
    while self.words <= self.most_words and choose_least(self, start):
        before, live, steps = self.found.size, 0, 0
        for i in range(count):
            while starts_with(&(<SegmentReader>readers[i]).term, whole(&self.key)):
                live += note(self, <SegmentReader>readers[i], 0)
                next_term(&(<SegmentReader>readers[i]).term)
                steps += 1
        if steps == 0:
            corrupt("a word has no term")
        if live <= floor:  # A tie goes to the word that came first.
            self.found.size = before
        else:
            self.words += 1
            floor = raise_floor(self, live, best, floor) if best else 0
    return 0


cdef bint choose_least(WordFinder self, Slice start) except -1 nogil:
    """Leaves in `key` what all entries of the least word that any cursor is on start with."""
    cdef TermCursor* cursor
    cdef Slice least = Slice(NULL, 0)
    cdef size_t i
    for i in range(self.table.size // sizeof(void*)):
        cursor = &(<SegmentReader>(<void**>self.table.data)[i]).term
        if starts_with(cursor, start) and (least.size == 0 or compare(whole(&cursor.term), least) < 0):
            least = whole(&cursor.term)
    self.key.size = 0
    if least.size:
        append(&self.key, least.data, word_of(least).size + 1)
        extend(&self.key, 1)[0] = 0
    return least.size > 0


cdef int64_t raise_floor(WordFinder self, uint64_t live, size_t best, uint64_t floor) except -1 nogil:
    """Keeps the greatest counts, made distinct by their turn, and returns one that `best` words have reached."""
    (<uint64_t*>extend(&self.counts, 8))[0] = live << 32 | <uint32_t>self.words
    if self.counts.size // 8 <= best + best // 2:
        return floor
    arrange(<uint64_t*>self.counts.data, self.counts.size // 8, best - 1, best)
    self.counts.size = 8 * best
    return (<uint64_t*>self.counts.data)[best - 1] >> 32


# Neighbours


# Bit i of states[d][e] says that the first d characters of `path` are within e edits of the first i of `word`.
cdef struct Automaton:
    uint32_t word[LONGEST]
    uint32_t size, edits
    uint32_t path[DEEPEST]
    uint64_t masks[DEEPEST]  # Bit i + 1 is set where the word's character i is that of the path.
    uint64_t ascii_masks[128]  # the same for each of these characters
    uint64_t states[DEEPEST + 1][MOST_EDITS + 1]


cdef int walk_neighbours(WordFinder self, SegmentReader reader, Automaton* automaton) except -1 nogil:
    """Neighbouring words share states, and a start that no neighbour has is passed over with one seek."""
    cdef TermCursor* cursor = &reader.term
    cdef uint8_t kind = WORD_TERM
    cdef uint32_t i, depth, character, known = 0
    cdef Slice word, rest
    cdef size_t before
    for i in range(automaton.edits + 1):
        automaton.states[0][i] = ((2 << i) - 1) & all_starts(automaton)
    start_terms(cursor, &reader.parts.terms)
    seek_term(cursor, Slice(&kind, 1))
    while starts_with(cursor, Slice(&kind, 1)) and self.words <= self.most_words:
        rest = word = word_of(whole(&cursor.term))
        depth = 0
        while rest.size:
            before, character = word.size - rest.size, take_character(&rest)
            if depth >= known or automaton.path[depth] != character:
                known = depth + step(automaton, depth, character)
                if known == depth:
                    break
            depth += 1
        else:
            for i in range(automaton.edits + 1):
                if automaton.states[depth][i] >> automaton.size:
                    self.words += note(self, reader, i) > 0
                    break
            next_term(cursor)
            continue
        self.key.size = 0
        append(&self.key, cursor.term.data, 1 + before)
        append_character(&self.key, next_hope(automaton, depth, character))
        if compare(whole(&self.key), whole(&cursor.term)) <= 0:
            corrupt("a word is not text")
        seek_term(cursor, whole(&self.key))
    return 0


cdef inline uint64_t all_starts(Automaton* automaton) noexcept nogil:
    return (<uint64_t>2 << automaton.size) - 1


cdef inline bint step(Automaton* automaton, uint32_t depth, uint32_t character) noexcept nogil:
    """Takes one more character, and returns whether any word that starts so could be a neighbour."""
    cdef uint64_t* before = automaton.states[depth]
    cdef uint64_t* after = automaton.states[depth + 1]
    cdef uint64_t edited, mask = automaton.ascii_masks[character] if character < 128 else 0
    cdef uint32_t i
    for i in range(0 if character < 128 else automaton.size):
        mask |= <uint64_t>(automaton.word[i] == character) << i + 1
    automaton.path[depth], automaton.masks[depth], after[0] = character, mask, before[0] << 1 & mask
    for i in range(automaton.edits):
        edited = before[i] | before[i] << 1 | after[i] << 1  # It is extra, or wrong, or follows a missing one.
        if depth:
            edited |= (automaton.states[depth - 1][i] << 1 & mask) << 1 & automaton.masks[depth - 1]  # or swapped
        after[i + 1] = (before[i + 1] << 1 & mask | edited) & all_starts(automaton)
    return after[automaton.edits] != 0


cdef uint32_t next_hope(Automaton* automaton, uint32_t depth, uint32_t character) noexcept nogil:
    """Where one character fails, only one that the word itself has next, or after a swap, can do better."""
    cdef uint64_t starts = automaton.states[depth][automaton.edits]
    cdef uint32_t own, hope = 0xFFFFFFFF
    if depth and automaton.edits:
        starts |= automaton.states[depth - 1][automaton.edits - 1] & automaton.masks[depth - 1] >> 2
    starts &= all_starts(automaton) >> 1
    while starts:
        own, starts = automaton.word[trailing_zeros(starts)], starts & starts - 1
        hope = min(hope, own if own > character else hope)
    return hope


cdef inline int64_t take_character(Slice* rest) except -1 nogil:
    cdef uint32_t point = take(rest, 1)[0]
    cdef uint32_t more = (point >= 0xC0) + (point >= 0xE0) + (point >= 0xF0)
    if more:
        point &= 0x3F >> more
        for _ in range(more):
            point = point << 6 | take(rest, 1)[0] & 0x3F
    return point


cdef int append_character(Buffer* out, uint32_t point) except -1 nogil:
    """In UTF-8. What is no character gives a byte that sorts after them all."""
    cdef uint32_t i, more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
    if point > 0x10FFFF or more == 0:
        extend(out, 1)[0] = min(point, <uint32_t>0xFF)
        return 0
    extend(out, 1)[0] = 0xFF80 >> more | point >> 6 * more
    for i in range(more):
        extend(out, 1)[0] = 0x80 | point >> 6 * (more - 1 - i) & 0x3F
    return 0
