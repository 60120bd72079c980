# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Searches the words as written, which a lexicon keeps beside its terms: by their start, or by edit distance."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from ..base.buffers cimport (
    Buffer, Slice, append, append_varint, compare, corrupt, extend, slice_of, take, take_sized, take_varint, whole,
)
from ..base.sorting cimport arrange
from ..codec.lexicon cimport WORD_TERM, TermCursor, find_term_of, free_terms, next_term, seek_term, start_terms
from .neighbours cimport Neighbours, word_of
from .reader cimport SegmentReader


@cython.final
cdef class WordFinder:
    """One search of some segments' words. Make a new one for each call.

    `completions` and `neighbours` give (word, term, live documents, edits) for each segment that has the pair. Every
    search gives None once it has found more than `most_words`.
    """

    cdef list readers
    cdef Buffer table, found, key, counts, spare
    cdef TermCursor term  # on the term of the word being counted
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
        """The words with this prefix. With `best`, it gives that many of the commonest, and may leave others out."""
        cdef bytes start = bytes([WORD_TERM]) + prefix
        cdef Slice sought = slice_of(start)
        with nogil:
            complete(self, sought, best)
        return results(self)

    def terms(self, bytes prefix not None, own_weight, weight):
        """Maps the term of each word with this prefix to `weight`, or to `own_weight` if the word is the prefix itself.
        """
        cdef bytes start = bytes([WORD_TERM]) + prefix
        cdef Slice key, rest, sought = slice_of(start)
        cdef dict terms = {}
        with nogil:
            complete(self, sought, 0)
        if self.words > self.most_words:
            return None
        rest = whole(&self.found)
        while rest.size:  # The prefix itself comes first.
            take_sized(&rest, &key)
            take_varint(&rest)
            take_varint(&rest)
            terms.setdefault(term_of(key), own_weight if word_of(key).size == sought.size - 1 else weight)
        return terms

    def neighbours(self, str word not None, uint32_t edits):
        """The words within so many edits, of which a swap of two neighbouring characters is one."""
        cdef Neighbours neighbours = Neighbours(word, edits)
        cdef size_t i
        with nogil:
            for i in range(self.table.size // sizeof(void*)):
                note_neighbours(self, <SegmentReader>(<void**>self.table.data)[i], neighbours)
        return results(self)


cdef list results(WordFinder self):
    cdef Slice key, word, rest = whole(&self.found)
    if self.words > self.most_words:
        return None
    found = []
    while rest.size:
        take_sized(&rest, &key)
        word = word_of(key)
        found.append((word.data[:word.size], term_of(key), take_varint(&rest), take_varint(&rest)))
    return found


cdef inline bytes term_of(Slice key):
    """The term in a WORD_TERM key, which gives how many bytes it shares with the word, and then the rest."""
    cdef Slice word = word_of(key)
    take(&key, word.size + 2)
    cdef size_t shared = min(take(&key, 1)[0], word.size)
    return word.data[:shared] + key.data[:key.size] if key.size else word.data[:shared]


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
    """Finds the least word with this start that any cursor is on, and returns whether there is one.

    It leaves in `key` what all keys of that word start with, since a word may have several terms.
    """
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
    """Notes a word's count, and returns a count that `best` words have reached, which a later word must beat.

    The sort needs distinct keys, so each count has the word's ordinal below it.
    """
    (<uint64_t*>extend(&self.counts, 8))[0] = live << 32 | <uint32_t>self.words
    if self.counts.size // 8 <= best + best // 2:
        return floor
    arrange(<uint64_t*>self.counts.data, self.counts.size // 8, best - 1, best)
    self.counts.size = 8 * best
    return (<uint64_t*>self.counts.data)[best - 1] >> 32


# Neighbours


cdef int note_neighbours(WordFinder self, SegmentReader reader, Neighbours neighbours) except -1 nogil:
    cdef uint8_t kind = WORD_TERM
    start_terms(&reader.term, &reader.parts.terms)
    seek_term(&reader.term, Slice(&kind, 1))
    while self.words <= self.most_words and neighbours.find(&reader.term):
        self.words += note(self, reader, neighbours.edits) > 0
        next_term(&reader.term)
    return 0
