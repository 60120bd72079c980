# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Gives an encoder what the inverter has sorted: lengths, ids, and each key's occurrences as a posting list."""

cimport cython
from libc.stdint cimport uint32_t
from libc.stdlib cimport free

from ..base.bits cimport prefetch
from ..base.buffers cimport Buffer, Slice, extend, grow_zeroed
from ..codec.blocks cimport BLOCK
from ..codec.lexicon cimport STOP_TERM, WORD_TERM, kind_of
from ..codec.positions cimport RUN, stored_number
from .arrays cimport count_of, items
from .encoder cimport Encoder, is_majority
from .inverter cimport POSITION_MASK, USUAL_SHIFT, WEIGHT_BITS, WEIGHT_MASK, Inverter
from .tokenizer cimport Tokenizer
from .vocabulary cimport Vocabulary

cdef enum:
    NO_DOCUMENT = 0x7FFFFFFF

cdef struct Cells:
    const uint32_t* at
    const uint32_t* end


@cython.final
cdef class Flusher:
    """Writes one segment. The inverter must have scattered every document, and the keys and ids must be sorted."""

    cdef Inverter inverter
    cdef Tokenizer text
    cdef Vocabulary vocabulary
    cdef Encoder encoder
    cdef Buffer list_sizes  # each term's number of documents, once it is written
    cdef Buffer having, lacking  # the documents of one term that have a form, and the others

    # These hold the postings that `group` made last.
    cdef uint32_t documents[BLOCK + 1]
    cdef uint32_t frequencies[BLOCK + 1]
    cdef uint32_t starts[BLOCK + 1]  # how many occurrences come before each

    def __cinit__(self, Inverter inverter not None, Encoder encoder not None):
        self.inverter, self.text, self.vocabulary, self.encoder = inverter, inverter.text, inverter.vocabulary, encoder
        grow_zeroed(&self.list_sizes, inverter.starts.size)
        extend(&self.having, inverter.lengths.size + 4)
        extend(&self.lacking, inverter.lengths.size + 4)

    def __dealloc__(self):
        free(self.list_sizes.data)
        free(self.having.data)
        free(self.lacking.data)

    def write(self):
        with nogil:
            self.write_documents()
            self.write_lists()

    cdef int write_documents(self) except -1 nogil:
        cdef size_t i
        for i in range(self.text.documents):
            self.encoder.add_length(items(&self.inverter.lengths)[i])
        for i in range(count_of(&self.inverter.field_lengths)):
            self.encoder.add_field_length(items(&self.inverter.field_lengths)[i])
        for i in range(self.text.ids.count):
            number = self.text.id_order[i]
            self.encoder.add_id(self.text.ids.at(number), items(&self.text.latest)[number])
        return 0

    cdef int write_lists(self) except -1 nogil:
        cdef const uint32_t* order = self.vocabulary.order
        cdef size_t i, count = self.vocabulary.keys.count
        cdef Slice key
        for i in range(count):
            prefetch(items(&self.inverter.starts) + order[min(i + 16, count - 1)])
            prefetch(self.cells_of(order[min(i + 8, count - 1)]).at)
            prefetch(self.vocabulary.keys.at(order[min(i + 8, count - 1)]).data)
            key = self.vocabulary.keys.at(order[i])
            if kind_of(key) == WORD_TERM:
                self.write_form(order[i], key)
            else:
                self.write_term(order[i], key)
        return 0

    cdef inline Cells cells_of(self, uint32_t key) noexcept nogil:
        cdef const uint32_t* starts = items(&self.inverter.starts) + key
        return Cells(items(&self.inverter.cells) + starts[0], items(&self.inverter.cells) + starts[1])

    cdef int write_term(self, uint32_t term, Slice key) except -1 nogil:
        cdef Cells rest = self.cells_of(term)
        cdef size_t stride = 1 + self.vocabulary.has_positions
        cdef uint32_t count
        while rest.at < rest.end:
            count = self.group(rest, stride, self.encoder.room())
            self.add_postings(self.documents, count)
            if self.vocabulary.has_positions and kind_of(key) <= STOP_TERM:
                self.add_positions(rest.at, count)
            rest.at += stride * self.starts[count]
            items(&self.list_sizes)[term] += count
        return self.encoder.end_list(key)

    cdef inline uint32_t group(self, Cells cells, size_t stride, uint32_t most) noexcept nogil:
        """Makes up to `most` postings of the next occurrences. No branch depends on how many one document has."""
        cdef uint32_t i, document, previous = NO_DOCUMENT, count = 0, seen = 0, weight = 0
        while cells.at < cells.end:
            document = cells.at[0] >> WEIGHT_BITS
            count += document != previous
            if count > most:
                count = most
                break
            weight, seen, previous = weight + (cells.at[0] & WEIGHT_MASK), seen + 1, document
            self.documents[count - 1], self.frequencies[count - 1], self.starts[count] = document, weight, seen
            cells.at += stride
        # The frequencies are running totals until here.
        for i in range(count - 1, 0, -1):
            self.frequencies[i] -= self.frequencies[i - 1]
        return count

    cdef int add_postings(self, const uint32_t* documents, uint32_t count) except -1 nogil:
        cdef uint32_t lengths[BLOCK]
        cdef uint32_t i
        for i in range(count):
            lengths[i] = items(&self.inverter.lengths)[documents[i]]
        return self.encoder.add_postings(documents, self.frequencies, lengths, count)

    cdef int add_positions(self, const uint32_t* cells, uint32_t postings) except -1 nogil:
        cdef uint32_t numbers[RUN]
        cdef uint32_t i, part, document, position = 0, previous = NO_DOCUMENT, left = self.starts[postings]
        cdef uint32_t before, field_bits = self.encoder.positions.field_bits
        while left:
            part = min(left, <uint32_t>RUN)
            for i in range(part):
                document = cells[2 * i] >> WEIGHT_BITS
                before, position = position & -<uint32_t>(document == previous), cells[2 * i + 1] & POSITION_MASK
                numbers[i], previous = stored_number(position, before, field_bits), document
            self.encoder.positions.add_numbers(numbers, part)
            cells, left = cells + 2 * part, left - part
        self.encoder.positions.add_counts(self.starts, postings)
        return 0

    cdef int write_form(self, uint32_t form, Slice key) except -1 nogil:
        """Lists the documents that have the word or, if they are fewer, those of its term that lack it."""
        cdef uint32_t term = items(&self.vocabulary.partners)[form], of_term = items(&self.list_sizes)[term]
        cdef bint is_usual = items(&self.vocabulary.partners)[term] == form
        cdef uint32_t count = documents_of(self.cells_of(term if is_usual else form), is_usual, items(&self.having))
        if not is_majority(count, of_term):
            self.add_documents(items(&self.having), count)
            return self.encoder.end_list(key)
        if count < of_term:
            items(&self.having)[count] = NO_DOCUMENT
            find_others(self.cells_of(term), items(&self.having), items(&self.lacking))
            self.add_documents(items(&self.lacking), of_term - count)
        return self.encoder.end_list(key, count)

    cdef int add_documents(self, const uint32_t* documents, uint32_t count) except -1 nogil:
        """Each has a frequency of 1, which takes no bits."""
        cdef uint32_t i, part
        for i in range(min(count, <uint32_t>BLOCK)):
            self.frequencies[i] = 1
        while count:
            part = min(count, <uint32_t>BLOCK)
            self.add_postings(documents, part)
            documents, count = documents + part, count - part
        return 0


cdef uint32_t documents_of(Cells cells, bint marked_only, uint32_t* found) noexcept nogil:
    """The distinct documents of a form's own cells, or of those of a term's that are marked as usual."""
    cdef uint32_t document, is_new, previous = NO_DOCUMENT, count = 0
    while cells.at < cells.end:
        found[count] = document = cells.at[0] >> WEIGHT_BITS
        is_new = (document != previous) & (cells.at[1] >> USUAL_SHIFT if marked_only else 1)
        previous ^= (previous ^ document) & -is_new
        count += is_new
        cells.at += 1 + marked_only
    return count


cdef void find_others(Cells cells, const uint32_t* having, uint32_t* found) noexcept nogil:
    """The distinct documents of a term's cells that are not among `having`, which end with NO_DOCUMENT."""
    cdef uint32_t document, has, previous = NO_DOCUMENT
    while cells.at < cells.end:
        found[0] = document = cells.at[0] >> WEIGHT_BITS
        has = document == having[0]
        found += (document != previous) & (has ^ 1)
        having, previous = having + has, document
        cells.at += 2
