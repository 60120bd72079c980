# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""What each distinct word stands for: none, one or several terms. The analyzer is asked once for each."""

cimport cython
from cpython.unicode cimport PyUnicode_DATA
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memchr

from ..base.buffers cimport (
    Buffer, Slice, append, append_varint, extend, grow_zeroed, slice_of, take_sized, take_varint, whole,
)
from ..base.strings cimport AT_ONCE, Strings
from ..codec.lexicon cimport LONGEST_WRITTEN, STOP_TERM, WORD_TERM, kind_of
from .arrays cimport append_sized, count_of, items, push
from .tokenizer cimport VERBATIM

cdef enum:
    BYTES_A_CALL = 1 << 16  # of words that are analysed together, and of keys that are numbered together

cdef bytes STOP = bytes([STOP_TERM])


@cython.final
cdef class Vocabulary:
    """Maps each of the tokenizer's words to its keys in the lexicon, and counts the room that inverting will take.

    An occurrence takes a *cell* of 32 bits, a second for its position, and a third if its form is OTHER.
    """

    def __cinit__(self, bint has_positions):
        self.has_positions, self.keys = has_positions, Strings()
        push(&self.starts, 0)

    def __dealloc__(self):
        free(self.starts.data)
        free(self.advances.data)
        free(self.terms.data)
        free(self.forms.data)
        free(self.offsets.data)
        free(self.partners.data)
        free(self.queued_terms.data)
        free(self.queued_forms.data)

    def define(self, bytes words not None, terms_of):
        """`terms_of(texts)` gives each one's terms, or with positions its (term, word as written, position) triples.

        A stop word has no term. `words` are the tokenizer's new ones.
        """
        cdef Slice rest = slice_of(words)
        cdef uint32_t word = count_of(&self.starts) - 1
        while rest.size:
            some, counts = take_words(&rest)
            analyzed = iter(terms_of([text for text in some if type(text) is str]))
            for text in some:
                if self.has_positions:
                    define_placed(self, ((text, text, 0),) if type(text) is bytes else next(analyzed))
                else:
                    define_terms(self, (text,) if type(text) is bytes else next(analyzed))
            number_keys(self)
            for times in counts:
                self.cells += <uint64_t>times * cells_of(self, word)
                word += 1

    def sort(self):
        with nogil:
            self.order = self.keys.sort()

    cdef size_t memory(self) noexcept:
        """The table of keys counts twice, since growing and sorting copy it."""
        return (
            2 * self.keys.memory() + self.partners.size + self.starts.size + self.advances.size
            + self.terms.size + self.forms.size + self.offsets.size
        )

    cdef void recount(self, const uint32_t* word_counts) noexcept:
        cdef uint32_t word
        self.cells = 0
        for word in range(count_of(&self.starts) - 1):
            self.cells += <uint64_t>word_counts[word] * cells_of(self, word)

    cdef void add_cells(self, const uint32_t* word_counts, size_t words, uint32_t* by_key) noexcept nogil:
        """Adds to each key the cells that so many occurrences of each word bring it."""
        cdef uint32_t word, i
        for word in range(words):
            for i in range(items(&self.starts)[word], items(&self.starts)[word + 1]):
                by_key[items(&self.terms)[i]] += word_counts[word] << self.has_positions
                if self.has_positions and items(&self.offsets)[i] & OTHER:
                    by_key[items(&self.forms)[i]] += word_counts[word]


cdef inline uint64_t cells_of(Vocabulary self, uint32_t word) noexcept:
    cdef uint32_t i, start = items(&self.starts)[word], end = items(&self.starts)[word + 1]
    cdef uint64_t cells = end - start
    for i in range(start, end if self.has_positions else start):
        cells += 2 if items(&self.offsets)[i] & OTHER else 1
    return cells


cdef tuple take_words(Slice* rest):
    """The next words, and how often each has come. A word is text, or bytes if it is a term as it stands."""
    cdef size_t left = rest.size - min(rest.size, <size_t>BYTES_A_CALL)
    cdef Slice word
    cdef list found = [], counts = []
    while rest.size > left:
        take_sized(rest, &word)
        counts.append(take_varint(rest))
        if word.data[0] == VERBATIM:
            found.append(word.data[1:word.size])
        else:
            found.append(word.data[:word.size].decode("utf-8", "surrogatepass"))
    return found, counts


cdef int define_terms(Vocabulary self, terms) except -1:
    cdef uint32_t end = items(&self.starts)[count_of(&self.starts) - 1]
    for term in terms:
        term = as_bytes_or_ascii(term)
        queue_term(self, bytes_of(term))
        end += 1
    return push(&self.starts, end)


cdef int define_placed(Vocabulary self, tokens) except -1:
    cdef uint32_t position, advance = 0
    cdef Slice spelled
    for given, written, position in tokens:
        word = as_bytes_or_ascii(written)
        term = word if given is written else STOP + bytes_of(word).data[:len(word)] if given is None else given
        term = as_bytes_or_ascii(term)
        spelled, advance = bytes_of(term), position + 1
        push(&self.offsets, position << MARK_BITS | (0 if kind_of(spelled) else COUNTED))
        queue_form(self, bytes_of(word), spelled)
        queue_term(self, spelled)
    push(&self.advances, advance)
    return push(&self.starts, count_of(&self.offsets))


cdef inline as_bytes_or_ascii(text):
    return text if type(text) is bytes or (<str?>text).isascii() else (<str>text).encode("utf-8", "surrogatepass")


cdef inline Slice bytes_of(text) except *:
    return slice_of(text) if type(text) is bytes else Slice(<const uint8_t*>PyUnicode_DATA(text), len(text))


cdef inline int queue_term(Vocabulary self, Slice term) except -1:
    append_sized(&self.queued_terms, term)
    return number_keys(self) if self.queued_terms.size >= BYTES_A_CALL else 0


cdef int queue_form(Vocabulary self, Slice word, Slice term) except -1:
    """A form's key ends in its term, given as the number of bytes that the two share, and then the rest.

    Where no form is listed, the term stands in for it.
    """
    cdef Buffer* out = &self.queued_forms
    cdef uint8_t[2] link = [0, 0]
    if kind_of(term) or not 0 < word.size <= LONGEST_WRITTEN or memchr(word.data, 0, word.size) != NULL:
        return append_sized(out, term)
    while link[1] < min(word.size, term.size) and word.data[link[1]] == term.data[link[1]]:
        link[1] += 1
    append_varint(out, 3 + word.size + term.size - link[1])
    extend(out, 1)[0] = WORD_TERM
    append(out, word.data, word.size)
    append(out, link, 2)
    return append(out, term.data + link[1], term.size - link[1])


cdef int number_keys(Vocabulary self) except -1 nogil:
    cdef size_t i, first = count_of(&self.forms)
    number_all(self.keys, &self.queued_terms, &self.terms)
    number_all(self.keys, &self.queued_forms, &self.forms)
    grow_zeroed(&self.partners, 4 * <size_t>self.keys.count * self.has_positions)
    for i in range(first, count_of(&self.forms)):
        items(&self.offsets)[i] |= pair(items(&self.partners), items(&self.terms)[i], items(&self.forms)[i])
    return 0


cdef int number_all(Strings keys, Buffer* spelled, Buffer* numbers) except -1 nogil:
    cdef Slice rest = whole(spelled)
    cdef Slice some[AT_ONCE]
    cdef size_t count
    while rest.size:
        count = 0
        while rest.size and count < AT_ONCE:
            take_sized(&rest, &some[count])
            count += 1
        keys.intern_all(some, count, <uint32_t*>extend(numbers, 4 * count))
    spelled.size = 0
    return 0


cdef inline uint32_t pair(uint32_t* partners, uint32_t term, uint32_t form) noexcept nogil:
    """Links a form with its term, and returns the form's mark.

    A form is numbered after its term, so no form has the number 0, which can thus mean that a term has none yet.
    """
    if form == term:
        return 0
    partners[form] = term
    if partners[term] == 0:
        partners[term] = form
    return USUAL if partners[term] == form else OTHER
