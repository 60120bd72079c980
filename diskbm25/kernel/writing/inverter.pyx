# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Turns documents into one segment's posting lists.

Text is only cut into words as it arrives: the runs that `runs.pxd` defines.
What a word's terms are (none, one or several) is asked once for each distinct
word. At the flush, a counting sort gathers the terms' postings.
"""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DATA
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memchr, memset

from ..base.buffers cimport (
    Buffer, Slice, append, append_varint, extend, grow_zeroed, reserve, slice_of, take_sized, take_varint, whole,
)
from ..codec.blocks cimport prefetch
from ..segments.predicate cimport append_filter_term
from .encoder cimport Encoder
from .runs cimport in_run, may_be_letter
from .strings cimport AT_ONCE, Strings

from array import array

from diskbm25.errors import InvalidDocument

cdef enum:
    WEIGHT_BITS = 7  # below a word's number in a token, and below a document's in an occurrence
    WEIGHT_MASK = (1 << WEIGHT_BITS) - 1
    VERBATIM = 0xFF  # in no UTF-8; it starts each token that is a term as it stands
    BYTES_A_CALL = 1 << 16  # of words that are analysed together, and of terms that are numbered together

cdef struct Part:  # of a document: its id, its filter values, or a field
    Slice text
    bint verbatim


@cython.final
cdef class Inverter:
    """Use: `add` and `define` its `new_words`, any number of times; then `gather`, the sorts, and `write`.

    `define` may run beside `add` or `sort_ids` on another thread, and `gather` beside `sort_terms`.
    With `signs`, `C++` and `U.S.A` are one word each. ASCII is put in lower case, unless the words are to be `cased`.
    """

    cdef bytes weights
    cdef uint8_t folding[256]  # It gives 0 for a byte that parts words.
    cdef bint signs
    cdef Strings words, terms, ids
    cdef Buffer tokens, token_ends  # each document's tokens, end to end
    cdef Buffer expansions, expansion_ends  # each word's terms, end to end
    cdef Buffer word_counts
    cdef Buffer latest, earlier  # each id's last document, and the documents whose id came again
    cdef Buffer lengths, term_ends, occurrences, scratch, spellings, batch
    cdef uint32_t* id_order
    cdef uint32_t* term_order
    cdef size_t unspaced
    cdef readonly uint32_t documents, longest
    cdef readonly uint64_t total_length

    def __cinit__(self, weights, bint signs=False, bint cased=False):
        cdef uint32_t byte
        self.weights, self.signs = bytes(weights), signs
        for byte in range(256):
            if in_run(byte, signs):
                self.folding[byte] = byte | 32 if byte - 65u < 26 and not cased else byte
        self.words, self.terms, self.ids = Strings(), Strings(), Strings()
        push(&self.token_ends, 0)
        push(&self.expansion_ends, 0)

    def __dealloc__(self):
        free(self.tokens.data)
        free(self.token_ends.data)
        free(self.expansions.data)
        free(self.expansion_ends.data)
        free(self.word_counts.data)
        free(self.latest.data)
        free(self.earlier.data)
        free(self.lengths.data)
        free(self.term_ends.data)
        free(self.occurrences.data)
        free(self.scratch.data)
        free(self.spellings.data)
        free(self.batch.data)

    @property
    def memory(self):
        """About the heap that a flush would peak at."""
        if self.words.count >= 1 << 23 or self.tokens.size + self.unspaced >= 1 << 30:
            return 1 << 62  # one more batch might overflow the numbers
        return (
            2 * self.tokens.size + 8 * self.unspaced + self.ids.memory() + 48 * <size_t>self.documents
            + self.words.memory() + 2 * max(self.words.memory(), self.terms.memory())  # some words await their terms
        )

    @property
    def superseded(self):
        return array("I", PyBytes_FromStringAndSize(<char*>self.earlier.data, self.earlier.size))

    def add(self, list ids not None, list values not None, list rows not None):
        """`values` has each document's fields in turn: text, or terms as bytes that each follow 0xFF.

        `rows` has each one's filter values.
        """
        cdef size_t i, j, count = len(ids), fields = len(self.weights), first_token = self.tokens.size // 4
        cdef const uint8_t* weights = self.weights
        cdef list copies = []
        cdef Part* parts
        self.batch.size = 0
        parts = <Part*>extend(&self.batch, count * (2 + fields) * sizeof(Part))
        for i in range(count):
            parts[0], parts[1] = part_of(ids[i], copies), part_of(rows[i], copies)
            for j in range(fields):
                parts[2 + j] = part_of(values[i * fields + j], copies)
            parts += 2 + fields
        with nogil:
            for i in range(count):
                self.add_document(<Part*>self.batch.data + i * (2 + fields), weights, fields)
            self.count_words(first_token)

    cdef int add_document(self, Part* parts, const uint8_t* weights, size_t fields) except -1 nogil:
        cdef size_t j
        self.add_id(parts[0].text)
        self.add_filter_values(parts[1].text)
        for j in range(fields):
            if parts[2 + j].verbatim:
                self.add_terms(parts[2 + j].text, weights[j])
            else:
                self.add_text(parts[2 + j].text, weights[j])
        self.documents += 1
        return push(&self.token_ends, self.tokens.size // 4)

    cdef int count_words(self, size_t first_token) except -1 nogil:
        cdef size_t i
        grow_zeroed(&self.word_counts, 4 * <size_t>self.words.count)
        for i in range(first_token, self.tokens.size // 4):
            items(&self.word_counts)[items(&self.tokens)[i] >> WEIGHT_BITS] += 1
        return 0

    cdef int add_id(self, Slice id) except -1 nogil:
        cdef uint32_t number = self.intern(self.ids, id)
        if number == self.latest.size // 4:
            return push(&self.latest, self.documents)
        push(&self.earlier, items(&self.latest)[number])
        items(&self.latest)[number] = self.documents
        return 0

    cdef int intern(self, Strings strings, Slice string) except -1 nogil:
        """Goes through `scratch` for the slack that Strings reads into."""
        self.scratch.size = 0
        reserve(&self.scratch, 0)
        append(&self.scratch, string.data, string.size)
        return strings.intern(whole(&self.scratch))

    cdef int add_text(self, Slice text, uint32_t weight) except -1 nogil:
        cdef Slice words[AT_ONCE]
        cdef size_t edges[2 * AT_ONCE]  # where words start and end, in turn
        cdef size_t i, at = 0, count = 0, high = 0
        cdef uint32_t* tokens
        cdef uint8_t* folded
        cdef bint inside = False
        self.scratch.size = 0
        folded = extend(&self.scratch, text.size + 1)
        for i in range(text.size):
            folded[i] = self.folding[text.data[i]]
            high += text.data[i] >> 7
        folded[text.size] = 0
        if self.signs:
            keep_inner_dots(text, folded)
        self.unspaced += high  # such text may give two terms a character
        while at <= text.size:
            while at <= text.size and count < 2 * AT_ONCE:  # no branch here depends on the text
                edges[count] = at
                count += inside != (folded[at] != 0)
                inside = folded[at] != 0
                at += 1
            count //= 2
            for i in range(count):
                words[i] = Slice(folded + edges[2 * i], edges[2 * i + 1] - edges[2 * i])
            tokens = <uint32_t*>extend(&self.tokens, 4 * count)
            self.words.intern_all(words, count, tokens)
            for i in range(count):
                tokens[i] = tokens[i] << WEIGHT_BITS | weight
            count = 0
        return 0

    cdef int add_terms(self, Slice rest, uint32_t weight) except -1 nogil:
        cdef const uint8_t* following
        cdef size_t size
        while rest.size:
            following = <const uint8_t*>memchr(rest.data + 1, VERBATIM, rest.size - 1)
            size = following - rest.data if following != NULL else rest.size
            push(&self.tokens, <uint32_t>self.intern(self.words, Slice(rest.data, size)) << WEIGHT_BITS | weight)
            rest = Slice(rest.data + size, rest.size - size)
        return 0

    cdef int add_filter_values(self, Slice row) except -1 nogil:
        """As terms of weight 0, which add nothing to the length."""
        cdef Slice value
        while row.size:
            key = take_varint(&row)
            take_sized(&row, &value)
            self.scratch.size = 0
            extend(&self.scratch, 1)[0] = VERBATIM
            append_filter_term(&self.scratch, key, value)
            push(&self.tokens, <uint32_t>self.words.intern(whole(&self.scratch)) << WEIGHT_BITS)
        return 0

    def new_words(self):
        """A packed copy of those not yet defined, which `define` can read while `add` makes more."""
        cdef uint32_t number
        self.scratch.size = 0
        for number in range(self.expansion_ends.size // 4 - 1, self.words.count):
            append_sized(&self.scratch, self.words.at(number))
        return PyBytes_FromStringAndSize(<char*>self.scratch.data, self.scratch.size)

    def define(self, bytes words not None, terms_of):
        """`terms_of(texts)` gives each one's terms. They wait in `spellings`, to be numbered many at a time."""
        cdef Slice rest = slice_of(words)
        cdef uint32_t count = self.expansions.size // 4
        while rest.size:
            some = take_words(&rest)
            analyzed = iter(terms_of([word for word in some if type(word) is str]))
            for word in some:
                for term in (word,) if type(word) is bytes else next(analyzed):
                    count += self.spell(term)
                push(&self.expansion_ends, count)
        self.number_terms()

    cdef int spell(self, term) except -1:
        """Returns 1, for counting."""
        if self.spellings.size >= BYTES_A_CALL:
            self.number_terms()
        if isinstance(term, str) and not (<str>term).isascii():
            term = (<str>term).encode("utf-8", "surrogatepass")
        return append_sized(&self.spellings, part_of(term, None).text)

    cdef int number_terms(self) except -1 nogil:
        cdef Slice rest = whole(&self.spellings)
        cdef Slice terms[AT_ONCE]
        cdef size_t count
        while rest.size:
            count = 0
            while rest.size and count < AT_ONCE:
                take_sized(&rest, &terms[count])
                count += 1
            self.terms.intern_all(terms, count, <uint32_t*>extend(&self.expansions, 4 * count))
        self.spellings.size = 0
        return 0

    def sort_ids(self):
        with nogil:
            self.id_order = self.ids.sort()

    def sort_terms(self):
        with nogil:
            self.term_order = self.terms.sort()

    def gather(self):
        """Sort the occurrences by term. This settles the documents' lengths."""
        cdef uint32_t document
        self.words = None
        with nogil:
            self.place_terms()
            for document in range(self.documents):
                self.scatter(document)

    cdef int place_terms(self) except -1 nogil:
        """Set each term's end in `occurrences` to its start. After a 0, so that a start is the end before."""
        cdef uint32_t* places = <uint32_t*>extend(&self.term_ends, 4 * (<size_t>self.terms.count + 1)) + 1
        cdef uint32_t* ends = items(&self.expansion_ends)
        cdef uint32_t word, term, j, total = 0
        memset(self.term_ends.data, 0, self.term_ends.size)
        for word in range(self.word_counts.size // 4):
            for j in range(ends[word], ends[word + 1]):
                places[items(&self.expansions)[j]] += items(&self.word_counts)[word]
        for term in range(self.terms.count):
            places[term], total = total, total + places[term]
        extend(&self.occurrences, 4 * <size_t>total)
        return 0

    cdef int scatter(self, uint32_t document) except -1 nogil:
        cdef uint32_t* places = items(&self.term_ends) + 1
        cdef uint32_t* ends = items(&self.expansion_ends)
        cdef uint32_t* tokens = items(&self.tokens)
        cdef uint32_t i, j, word, term, last = self.tokens.size // 4 - 1
        cdef uint64_t length = 0
        for i in range(items(&self.token_ends)[document], items(&self.token_ends)[document + 1]):
            prefetch(&ends[tokens[min(i + 32, last)] >> WEIGHT_BITS])
            prefetch(&items(&self.expansions)[ends[tokens[min(i + 16, last)] >> WEIGHT_BITS]])
            word = tokens[i] >> WEIGHT_BITS
            for j in range(ends[word], ends[word + 1]):
                term = items(&self.expansions)[j]
                items(&self.occurrences)[places[term]] = document << WEIGHT_BITS | tokens[i] & WEIGHT_MASK
                places[term] += 1
                length += tokens[i] & WEIGHT_MASK
        if length >> 31:
            raise InvalidDocument("a document has 2**31 terms or more, weights counted; split it")
        self.longest = max(self.longest, <uint32_t>length)
        self.total_length += length
        return push(&self.lengths, length)

    def write(self, Encoder encoder not None):
        cdef uint32_t i
        with nogil:
            for i in range(self.documents):
                encoder.add_length(items(&self.lengths)[i])
            for i in range(self.ids.count):
                encoder.add_id(self.ids.at(self.id_order[i]), items(&self.latest)[self.id_order[i]])
            for i in range(self.terms.count):
                self.write_list(encoder, self.term_order[i])

    cdef int write_list(self, Encoder encoder, uint32_t term) except -1 nogil:
        cdef uint32_t* occurrences = items(&self.occurrences)
        cdef uint32_t document, frequency, at = items(&self.term_ends)[term], end = items(&self.term_ends)[term + 1]
        while at < end:
            document, frequency = occurrences[at] >> WEIGHT_BITS, 0
            while at < end and occurrences[at] >> WEIGHT_BITS == document:
                frequency += max(occurrences[at] & WEIGHT_MASK, 1)
                at += 1
            encoder.add_posting(document, frequency, items(&self.lengths)[document])
        return encoder.end_list(self.terms.at(term))


cdef void keep_inner_dots(Slice text, uint8_t* folded) noexcept nogil:
    """Puts back each dot that is between two letters. Dots are few, so this costs less than a test of each byte."""
    cdef const uint8_t* dot = text.data
    while text.size > 2:
        dot = <const uint8_t*>memchr(dot + 1, c".", text.data + text.size - 2 - dot)
        if dot == NULL:
            return
        if may_be_letter(dot[-1]) and may_be_letter(dot[1]):
            folded[dot - text.data] = c"."


cdef list take_words(Slice* rest):
    """The next words: text, or bytes for one that is a term as it stands."""
    cdef size_t left = rest.size - min(rest.size, <size_t>BYTES_A_CALL)
    cdef Slice word
    cdef list found = []
    while rest.size > left:
        take_sized(rest, &word)
        if word.data[0] == VERBATIM:
            found.append(word.data[1:word.size])
        else:
            found.append(word.data[:word.size].decode("utf-8", "surrogatepass"))
    return found


cdef inline Part part_of(value, list copies) except *:
    """ASCII is read where it lies. Other text is encoded, and kept in `copies`."""
    if not isinstance(value, str):
        return Part(slice_of(value), True)
    if value.isascii():
        return Part(Slice(<const uint8_t*>PyUnicode_DATA(value), len(value)), False)
    encoded = value.encode("utf-8", "surrogatepass")
    copies.append(encoded)
    return Part(slice_of(encoded), False)


cdef inline int append_sized(Buffer* buffer, Slice part) except -1 nogil:
    """Returns 1, for counting."""
    append_varint(buffer, part.size)
    append(buffer, part.data, part.size)
    return 1


cdef inline uint32_t* items(Buffer* buffer) noexcept nogil:
    return <uint32_t*>buffer.data


cdef inline int push(Buffer* buffer, uint32_t item) except -1 nogil:
    return append(buffer, &item, 4)
