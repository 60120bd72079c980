# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Sorts a text's occurrences by their keys, with a counting sort. That also settles the documents' lengths."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from ..base.bits cimport prefetch
from ..base.buffers cimport Buffer, append, extend, grow_zeroed
from ..codec.blocks cimport bit_width
from ..codec.positions cimport GAP, place_bits
from .arrays cimport count_of, items
from .tokenizer cimport Tokenizer, Value
from .vocabulary cimport COUNTED, MARK_BITS, OTHER, USUAL, Vocabulary

from diskbm25.errors import InvalidDocument

# What one call of `scatter` works with. Copies of the pointers let the compiler keep them in registers.
cdef struct Pass:
    const uint32_t* tokens
    const uint32_t* starts
    const uint32_t* advances
    const uint32_t* terms
    const uint32_t* forms
    const uint32_t* offsets
    uint32_t* cells
    uint32_t* places  # each key's next cell
    uint32_t last_token


@cython.final
cdef class Inverter:
    """Turns a tokenizer's text into each key's occurrences, in the order of their documents.

    Once the vocabulary has defined every word, call `lay_out`, and then `scatter` all the documents.
    """

    def __cinit__(self, Tokenizer text not None, Vocabulary vocabulary not None, weights):
        self.text, self.vocabulary, self.weights = text, vocabulary, bytes(weights)

    def __dealloc__(self):
        free(self.cells.data)
        free(self.starts.data)
        free(self.lengths.data)
        free(self.field_lengths.data)

    def take_stock(self):
        """Notes the size of the text so far. Returns whether more might overflow the numbers of words or of cells."""
        cdef size_t per_document = 40 + 4 * len(self.weights) * self.vocabulary.has_positions
        self.text_memory = self.text.memory() + per_document * self.text.documents
        self.vocabulary.recount(items(&self.text.word_counts))
        return self.text.words.count >= 1 << 23 or max(self.text.tokens.size, self.vocabulary.cells) >= 1 << 30

    @property
    def memory(self):
        """About the heap that a flush would peak at, for the text before `take_stock`, once its words are defined."""
        return self.text_memory + self.vocabulary.memory() + 4 * self.vocabulary.cells

    def lay_out(self):
        """Gives each key its stretch of the cells."""
        cdef Tokenizer text = self.text
        cdef uint32_t key, total = 0
        text.words = None
        grow_zeroed(&self.starts, 4 * (<size_t>self.vocabulary.keys.count + 1))
        cdef uint32_t* starts = items(&self.starts)
        self.vocabulary.add_cells(items(&text.word_counts), count_of(&text.word_counts), starts)
        for key in range(count_of(&self.starts)):
            starts[key], total = total, total + starts[key]
        extend(&self.cells, 4 * <size_t>total)
        extend(&self.lengths, 4 * <size_t>text.documents)
        if self.vocabulary.has_positions and text.fields > 1:
            grow_zeroed(&self.field_lengths, 4 * text.fields * text.documents)

    def scatter(self, uint32_t first, uint32_t end):
        """Puts some documents' occurrences in their cells. Other threads may do the same for other documents."""
        cdef Vocabulary words = self.vocabulary
        cdef const uint8_t* weights = self.weights
        cdef Buffer places = Buffer(NULL, 0, 0)
        cdef Pass work
        cdef uint32_t document
        try:
            with nogil:
                find_places(self, first, &places)
                work = Pass(
                    items(&self.text.tokens), items(&words.starts), items(&words.advances), items(&words.terms),
                    items(&words.forms), items(&words.offsets), items(&self.cells), items(&places),
                    count_of(&self.text.tokens) - 1,
                )
                for document in range(first, end):
                    scatter_document(self, work, document, weights)
        finally:
            free(places.data)

    def measure(self):
        """The greatest length, the sum of the lengths, and that sum for each field, unweighted, if those are kept."""
        cdef size_t i, fields = self.text.fields
        cdef uint64_t total = 0
        cdef uint32_t longest = 0
        for i in range(count_of(&self.lengths)):
            longest, total = max(longest, items(&self.lengths)[i]), total + items(&self.lengths)[i]
        by_field = [0] * fields if self.field_lengths.size else []
        for i in range(count_of(&self.field_lengths)):
            by_field[i % fields] += items(&self.field_lengths)[i]
        return longest, total, by_field


cdef int find_places(Inverter self, uint32_t document, Buffer* places) except -1 nogil:
    """Finds each key's first cell that no document before this one takes.

    The earlier documents' words are counted in the same buffer, after the places.
    """
    cdef size_t i, value = items(&self.text.first_values)[document], words = count_of(&self.text.word_counts)
    append(places, self.starts.data, self.starts.size)
    if value == 0:
        return 0
    grow_zeroed(places, self.starts.size + 4 * words)
    cdef uint32_t* counts = items(places) + count_of(&self.starts)
    for i in range((<Value*>self.text.values.data)[value - 1].end):
        counts[items(&self.text.tokens)[i]] += 1
    self.vocabulary.add_cells(counts, words, items(places))
    return 0


cdef int scatter_document(Inverter self, Pass work, uint32_t document, const uint8_t* weights) except -1 nogil:
    cdef Value* values = <Value*>self.text.values.data
    cdef uint32_t i, weight, cell, counted, shift = place_bits(bit_width(self.text.fields - 1))
    cdef uint32_t first = items(&self.text.first_values)[document]
    cdef uint64_t length = 0, position = 0, field
    for i in range(first, items(&self.text.first_values)[document + 1]):
        field, weight = max(values[i].field, 0), weights[values[i].field] if values[i].field >= 0 else 0
        cell = document << WEIGHT_BITS | max(weight, 1u)  # A filter's value counts once, and not in the length.
        if not self.vocabulary.has_positions:
            length += <uint64_t>weight * scatter_value(work, values[i], cell)
            continue
        position = position + GAP if i > first and values[i].field == values[i - 1].field else field << shift
        counted = scatter_placed(work, values[i], cell, &position)
        if weight and (position + GAP) >> shift != field:
            raise InvalidDocument("a document has too many words in one field; split it, or use positions=False")
        length += <uint64_t>weight * counted
        if self.field_lengths.size:
            items(&self.field_lengths)[self.text.fields * document + field] += counted
    if length >> 31:
        raise InvalidDocument("a document has 2**31 terms or more, weights counted; split it")
    items(&self.lengths)[document] = length
    return 0


cdef inline uint32_t scatter_value(Pass work, Value value, uint32_t cell) noexcept nogil:
    """Puts one value's occurrences in their cells, without positions, and returns how many there are."""
    cdef uint32_t i, j, word, counted = 0
    for i in range(value.start, value.end):
        prefetch(&work.starts[work.tokens[min(i + 32, work.last_token)]])
        prefetch(&work.terms[work.starts[work.tokens[min(i + 16, work.last_token)]]])
        word = work.tokens[i]
        for j in range(work.starts[word], work.starts[word + 1]):
            claim(work, work.terms[j], 1)[0] = cell
            counted += 1
    return counted


cdef inline uint32_t scatter_placed(Pass work, Value value, uint32_t cell, uint64_t* next_position) noexcept nogil:
    """As `scatter_value`, with positions. A usual form takes no cell, since a mark on its term's cell implies it."""
    cdef uint32_t i, j, word, offset, counted = 0
    cdef uint64_t position = next_position[0]
    cdef uint32_t* cells
    for i in range(value.start, value.end):
        word = work.tokens[min(i + 32, work.last_token)]
        prefetch(&work.starts[word])
        prefetch(&work.advances[word])
        j = work.starts[work.tokens[min(i + 16, work.last_token)]]
        prefetch(&work.terms[j])
        prefetch(&work.offsets[j])
        word = work.tokens[i]
        for j in range(work.starts[word], work.starts[word + 1]):
            offset, cells = work.offsets[j], claim(work, work.terms[j], 2)
            cells[0], cells[1] = cell, (offset & USUAL) << USUAL_SHIFT | position + (offset >> MARK_BITS)
            counted += offset & COUNTED != 0
            if offset & OTHER:
                claim(work, work.forms[j], 1)[0] = cell
        position += work.advances[word]
    next_position[0] = position
    return counted


cdef inline uint32_t* claim(Pass work, uint32_t key, uint32_t cells) noexcept nogil:
    cdef uint32_t place = work.places[key]
    work.places[key] = place + cells
    prefetch(work.cells + place + 16)
    return work.cells + place
