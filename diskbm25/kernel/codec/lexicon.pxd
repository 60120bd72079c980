cimport cython
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from ..base.buffers cimport Buffer, Slice
from ..base.streams cimport Pages, Sink

cdef enum:
    GROUP = 32  # The index has one entry for each group of terms, and a group has at most so many.
    RANKS = 7
    LONGEST_WRITTEN = 255  # bytes of a word that a prefix or a typo can lead to

# No UTF-8 starts with these bytes, so each opens a name space that sorts after the terms of the text.
cdef enum:
    STOP_TERM = 0xFC  # a stop word, which only phrases ask for
    WORD_TERM = 0xFD  # a word as written, with its term
    FILTER_TERM = 0xFE  # a filter's value

# A term's posting list, as the lexicon describes it.
cdef struct Entry:
    uint32_t count  # 0 for a term that is not there
    uint32_t first  # its first document
    uint32_t majority  # If most of a term's documents have a word, this counts them, and the list has the others.
    uint32_t gap_bits, frequency_bits  # These describe a short list, which is one block and has no skips.
    uint64_t offset, size  # Its bytes lie here in the stream of postings.
    uint64_t skip  # the number of a long list's first skip
    uint64_t positions, positions_size
    uint16_t ranked[RANKS]  # the list's damping at each rank that it reaches

cdef struct Lexicon:
    Pages* data
    Pages* index
    uint32_t block
    bint has_positions

cdef struct TermCursor:
    Lexicon* lexicon
    uint64_t next_group
    Slice rest  # what is in view of the current group
    uint64_t viewed, group_end  # the offsets at which the view and the group end
    size_t kept  # how much of a term is read; the remainder is skipped
    bint valid
    Buffer term, spill
    Entry entry


@cython.final
cdef class LexiconWriter:
    cdef Sink data, index
    cdef Buffer previous
    cdef uint32_t block, text_group, room
    cdef bint has_positions
    cdef readonly uint64_t count

    cdef int add(self, Slice term, Entry* entry) except -1 nogil


cdef void start_terms(TermCursor* cursor, Lexicon* lexicon) noexcept nogil
cdef bint find_term(TermCursor* cursor, Lexicon* lexicon, Slice term, size_t longest=*) except -1 nogil
cdef bint find_term_of(TermCursor* cursor, Lexicon* lexicon, Slice word_key, Buffer* spare) except -1 nogil
cdef void free_terms(TermCursor* cursor) noexcept nogil
cdef bint next_term(TermCursor* cursor) except -1 nogil
cdef bint seek_term(TermCursor* cursor, Slice term) except -1 nogil


cdef inline uint32_t kind_of(Slice term) noexcept nogil:
    """The byte that opens a key's name space, or 0 for a term of the text."""
    return term.data[0] if term.size and term.data[0] >= STOP_TERM else 0


cdef inline uint32_t rank_at(uint32_t place) noexcept nogil:
    """The rank that `Entry.ranked[place]` is for: 1, 10, 30, 100, 300, 1000 or 3000."""
    cdef uint32_t rank = 3 if place and place % 2 == 0 else 1
    for _ in range((place + 1) // 2):
        rank *= 10
    return rank


cdef inline uint32_t ranks_of(uint32_t count) noexcept nogil:
    """How many ranks a list stores. Under ten postings, a bound would save less than it costs."""
    return 2 * (count >= 10) + (count >= 30) + (count >= 100) + (count >= 300) + (count >= 1000) + (count >= 3000)
