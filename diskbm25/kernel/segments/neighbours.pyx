# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Finds in a lexicon the words within a few edits of one word. A swap of two neighbouring characters is one edit.

The lexicon and an automaton take turns. The lexicon gives its first word from a target on, and if that is no
neighbour, the automaton gives the least start after it that could be one, as the next target.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from ..base.bits cimport trailing_zeros
from ..base.buffers cimport Slice, corrupt, extend, take, whole
from ..codec.lexicon cimport WORD_TERM, TermCursor, kind_of, next_term, seek_term

cdef enum:
    NONE = 0x110000  # past every character


@cython.final
cdef class Neighbours:
    """A bit-parallel Levenshtein automaton (Wu and Manber's, with swaps) that a lexicon's cursor is run against."""

    def __cinit__(self, str word not None, uint32_t edits):
        cdef Automaton* automaton = &self.automaton
        cdef uint32_t i
        if len(word) > LONGEST or edits > MOST_EDITS:
            raise ValueError(f"a word has at most {LONGEST} characters and {MOST_EDITS} edits")
        automaton.size, automaton.edits = len(word), edits
        for i in range(automaton.size):
            automaton.word[i] = ord(word[i])
            if automaton.word[i] < 128:
                automaton.ascii_masks[automaton.word[i]] |= <uint64_t>2 << i
        for i in range(edits + 1):
            automaton.states[0][i] = ((2 << i) - 1) & all_starts(automaton)

    def __dealloc__(self):
        free(self.target.data)

    cdef bint find(self, TermCursor* cursor) except -1 nogil:
        """Moves a cursor among the words on to a neighbour, unless it is on one. Returns whether there was one."""
        cdef uint32_t failed
        while cursor.valid and kind_of(whole(&cursor.term)) == WORD_TERM:
            failed = follow(&self.automaton, word_of(whole(&cursor.term)))
            if failed == NONE:
                self.edits = edits_so_far(&self.automaton)
                if self.edits <= self.automaton.edits:
                    return True
                next_term(cursor)
            elif turn_after(&self.automaton, failed):
                seek_path(self, cursor)
            else:
                break
        return False


cdef int seek_path(Neighbours self, TermCursor* cursor) except -1 nogil:
    """Seeks the first word that is not below the path. That is past the cursor's, unless the lexicon is damaged."""
    cdef uint64_t group = cursor.next_group, offset = cursor.viewed - cursor.rest.size
    cdef uint32_t i
    self.target.size = 0
    cdef uint8_t* out = extend(&self.target, 1 + 4 * self.automaton.depth)
    out[0] = WORD_TERM
    out += 1
    for i in range(self.automaton.depth):
        out += put_character(out, self.automaton.path[i])
    self.target.size = out - self.target.data
    seek_term(cursor, whole(&self.target))
    if cursor.valid and cursor.next_group == group and cursor.viewed - cursor.rest.size <= offset:
        corrupt("a lexicon's words are out of order")
    return 0


cdef int64_t follow(Automaton* automaton, Slice word) except -1 nogil:
    """Makes the path as much of a word as starts some neighbour. Returns the character that fails, or NONE."""
    cdef uint32_t character, depth = 0
    while word.size:
        character = take_character(&word)
        if depth == automaton.depth or automaton.path[depth] != character:
            automaton.depth = depth
            if not step(automaton, character):
                return character
        depth += 1
    automaton.depth = depth
    return NONE


cdef bint turn_after(Automaton* automaton, uint32_t character) noexcept nogil:
    """Makes the path the least start of a neighbour that comes after the path with this character, if there is one.

    Once the edits are spent, few characters can come next, so one more of them rules out most of the words between.
    """
    while not step_after(automaton, character):
        if automaton.depth == 0:
            return False
        automaton.depth -= 1
        character = automaton.path[automaton.depth]
    if not has_spare_edit(automaton) and not automaton.states[automaton.depth][automaton.edits] >> automaton.size:
        step_after(automaton, 0)
    return True


cdef inline bint step_after(Automaton* automaton, uint32_t character) noexcept nogil:
    """Takes the least character above this one that some neighbour has next. Returns whether there is one."""
    while (character := next_possible(automaton, character)) < NONE:
        if step(automaton, character):
            return True
    return False


cdef inline bint step(Automaton* automaton, uint32_t character) noexcept nogil:
    """Takes one more character if any word that starts so could be a neighbour, and returns whether it did."""
    cdef uint32_t i, depth = automaton.depth
    cdef uint64_t* before = automaton.states[depth]
    cdef uint64_t* after = automaton.states[depth + 1]
    cdef uint64_t edited, mask = automaton.ascii_masks[character] if character < 128 else 0
    for i in range(0 if character < 128 else automaton.size):
        mask |= <uint64_t>(automaton.word[i] == character) << i + 1
    automaton.path[depth], automaton.masks[depth], after[0] = character, mask, before[0] << 1 & mask
    for i in range(automaton.edits):
        edited = before[i] | before[i] << 1 | after[i] << 1  # It is extra, or wrong, or follows a missing one.
        if depth:
            edited |= (automaton.states[depth - 1][i] << 1 & mask) << 1 & automaton.masks[depth - 1]  # or swapped
        after[i + 1] = (before[i + 1] << 1 & mask | edited) & all_starts(automaton)
    automaton.depth += after[automaton.edits] != 0
    return automaton.depth > depth


cdef inline uint32_t next_possible(Automaton* automaton, uint32_t character) noexcept nogil:
    """The least character above this one that might come next, or NONE.

    With an edit to spare, any might. With none, it must be one that the word itself has next, or after a swap.
    """
    cdef uint32_t own, hope = NONE, depth = automaton.depth
    cdef uint64_t starts = automaton.states[depth][automaton.edits]
    if has_spare_edit(automaton):
        return character + 1
    if depth and automaton.edits:
        starts |= automaton.states[depth - 1][automaton.edits - 1] & automaton.masks[depth - 1] >> 2
    starts &= all_starts(automaton) >> 1
    while starts:
        own, starts = automaton.word[trailing_zeros(starts)], starts & starts - 1
        hope = min(hope, own if own > character else hope)
    return hope


cdef inline bint has_spare_edit(Automaton* automaton) noexcept nogil:
    return automaton.edits and automaton.states[automaton.depth][automaton.edits - 1]


cdef inline uint32_t edits_so_far(Automaton* automaton) noexcept nogil:
    """The edit distance from the path to the whole word, or one more than is allowed."""
    cdef uint32_t edits = 0
    while edits <= automaton.edits and not automaton.states[automaton.depth][edits] >> automaton.size:
        edits += 1
    return edits


cdef inline uint64_t all_starts(Automaton* automaton) noexcept nogil:
    """A mask with a bit for each prefix of the word, from the empty one to the whole."""
    return (<uint64_t>2 << automaton.size) - 1


cdef inline int64_t take_character(Slice* rest) except -1 nogil:
    cdef uint32_t point = take(rest, 1)[0]
    cdef uint32_t more = (point >= 0xC0) + (point >= 0xE0) + (point >= 0xF0)
    if more:
        point &= 0x3F >> more
        for _ in range(more):
            point = point << 6 | take(rest, 1)[0] & 0x3F
    if point >= NONE:
        corrupt("a word is not text")
    return point


cdef inline uint32_t put_character(uint8_t* out, uint32_t point) noexcept nogil:
    """Writes a code point as UTF-8, and returns how many bytes it took."""
    if point < 0x80:
        out[0] = point
        return 1
    cdef uint32_t i, more = 1 + (point >= 0x800) + (point >= 0x10000)
    out[0] = 0xFF80 >> more | point >> 6 * more
    for i in range(more):
        out[1 + i] = 0x80 | point >> 6 * (more - 1 - i) & 0x3F
    return 1 + more
