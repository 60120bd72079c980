# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""Turns documents into one segment's posting lists.

Text is only cut into words as it arrives: runs of ASCII letters, digits and apostrophes and of any
other characters. What a word's terms are (none, one or several) is asked at the flush, once for each
distinct word. A counting sort then gathers the terms' postings.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memchr, memset

from .buffers cimport Buffer, Slice, append, extend, reserve, slice_of, take_sized, take_varint, whole
from .encoder cimport Encoder
from .predicate cimport append_filter_term
from .strings cimport AT_ONCE, Strings

from array import array

from diskbm25.errors import InvalidDocument

cdef enum:
    WEIGHT_BITS = 7  # below a word's number in a token, and below a document's in an occurrence
    WEIGHT_MASK = (1 << WEIGHT_BITS) - 1
    VERBATIM = 0xFF  # in no UTF-8; it starts each token that is a term as it stands
    WORDS_A_CALL = 8192

cdef uint8_t FOLDED[256]  # 0 for a byte that parts words
for byte in range(256):
    FOLDED[byte] = ord(chr(byte).lower()) if bytes([byte]).isalnum() else byte * (byte > 127 or byte == 39)

cdef struct Field:
    Slice text
    bint verbatim


@cython.final
cdef class Inverter:
    """Use: `add` any number of times, then `analyze`, then `write`."""

    cdef list weights
    cdef Strings words, terms, ids
    cdef Buffer tokens, token_ends  # each document's tokens, end to end
    cdef Buffer expansions, expansion_ends  # each word's terms, end to end
    cdef Buffer latest  # each id's last document
    cdef Buffer lengths, term_ends, occurrences, scratch, batch
    cdef size_t unspaced
    cdef readonly object superseded  # documents whose id came again
    cdef readonly uint32_t documents, longest
    cdef readonly uint64_t total_length

    def __cinit__(self, weights):
        self.weights = list(weights)
        self.words, self.terms, self.ids = Strings(), Strings(), Strings()
        self.superseded = array("I")
        push(&self.token_ends, 0)
        push(&self.expansion_ends, 0)

    def __dealloc__(self):
        free(self.tokens.data)
        free(self.token_ends.data)
        free(self.expansions.data)
        free(self.expansion_ends.data)
        free(self.latest.data)
        free(self.lengths.data)
        free(self.term_ends.data)
        free(self.occurrences.data)
        free(self.scratch.data)
        free(self.batch.data)

    @property
    def memory(self):
        """About the heap that a flush would peak at."""
        if self.words.count >= 1 << 23 or self.tokens.size + self.unspaced >= 1 << 30:
            return 1 << 62  # one more batch might overflow the numbers
        return (
            2 * self.tokens.size + 8 * self.unspaced + 3 * self.words.memory() + self.ids.memory()
            + 48 * <size_t>self.documents
        )

    def add(self, list ids not None, list values not None, list rows not None):
        """`values` has each document's fields in turn: text, or terms as bytes that each follow 0xFF.

        `rows` has each one's filter values.
        """
        cdef size_t i, count = len(values), per_document = len(self.weights)
        cdef uint8_t[::1] weights = bytearray(self.weights)
        cdef list encoded = [v.encode("utf-8", "surrogatepass") if isinstance(v, str) else v for v in values]
        cdef Field* fields
        cdef Slice* filter_rows
        self.batch.size = 0
        fields = <Field*>extend(&self.batch, count * sizeof(Field) + len(ids) * sizeof(Slice))
        filter_rows = <Slice*>(fields + count)
        for i in range(count):
            fields[i] = Field(slice_of(encoded[i]), encoded[i] is values[i])
        for i in range(<size_t>len(ids)):
            self.add_id(ids[i])
            filter_rows[i] = slice_of(rows[i])
        with nogil:
            for i in range(count):
                if fields[i].verbatim:
                    self.add_terms(fields[i].text, weights[i % per_document])
                else:
                    self.add_text(fields[i].text, weights[i % per_document])
                if (i + 1) % per_document == 0:
                    self.add_filter_values(filter_rows[i // per_document])
                    push(&self.token_ends, self.tokens.size // 4)

    cdef int add_id(self, bytes id) except -1:
        cdef uint32_t number = self.intern(self.ids, slice_of(id))
        if number < self.latest.size // 4:
            self.superseded.append(items(&self.latest)[number])
            items(&self.latest)[number] = self.documents
        else:
            push(&self.latest, self.documents)
        self.documents += 1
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
            folded[i] = FOLDED[text.data[i]]
            high += text.data[i] >> 7
        folded[text.size] = 0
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

    def analyze(self, terms_of):
        """`terms_of(words)` gives each word's terms. This settles the documents' lengths."""
        cdef uint32_t start, number
        cdef Slice word
        for start in range(0, self.words.count, WORDS_A_CALL):
            numbers = range(start, min(start + WORDS_A_CALL, self.words.count))
            texts = []
            for number in numbers:
                word = self.words.at(number)
                if word.data[0] != VERBATIM:
                    texts.append(word.data[:word.size].decode("utf-8", "surrogatepass"))
            analyzed = iter(terms_of(texts))
            for number in numbers:
                word = self.words.at(number)
                if word.data[0] == VERBATIM:
                    push(&self.expansions, self.terms.intern(Slice(word.data + 1, word.size - 1)))
                else:
                    for term in next(analyzed):
                        encoded = (<str?>term).encode("utf-8", "surrogatepass")
                        push(&self.expansions, self.intern(self.terms, slice_of(encoded)))
                push(&self.expansion_ends, self.expansions.size // 4)
        self.words = None
        with nogil:
            self.count_occurrences()

    cdef int count_occurrences(self) except -1 nogil:
        cdef uint32_t* counts = <uint32_t*>extend(&self.term_ends, 4 * <size_t>self.terms.count)
        cdef uint32_t* ends = items(&self.expansion_ends)
        cdef uint32_t document, i, j, token, word
        cdef uint64_t length
        memset(counts, 0, self.term_ends.size)
        for document in range(self.documents):
            length = 0
            for i in range(items(&self.token_ends)[document], items(&self.token_ends)[document + 1]):
                token = items(&self.tokens)[i]
                word = token >> WEIGHT_BITS
                length += <uint64_t>(ends[word + 1] - ends[word]) * (token & WEIGHT_MASK)
                for j in range(ends[word], ends[word + 1]):
                    counts[items(&self.expansions)[j]] += 1
            if length >> 31:
                raise InvalidDocument("a document has 2**31 terms or more, weights counted; split it")
            push(&self.lengths, length)
            self.longest = max(self.longest, <uint32_t>length)
            self.total_length += length
        return 0

    def write(self, Encoder encoder not None):
        cdef uint32_t i
        cdef uint32_t* order
        with nogil:
            for i in range(self.documents):
                encoder.add_length(items(&self.lengths)[i])
            order = self.ids.sort()
            for i in range(self.ids.count):
                encoder.add_id(self.ids.at(order[i]), items(&self.latest)[order[i]])
            order = self.terms.sort()
            self.gather_occurrences(order)
            self.write_lists(encoder, order)

    cdef int gather_occurrences(self, uint32_t* order) except -1 nogil:
        """`term_ends` goes from each term's count, through its start, to its end in `occurrences`."""
        cdef uint32_t* places = items(&self.term_ends)
        cdef uint32_t* ends = items(&self.expansion_ends)
        cdef uint32_t* occurrences
        cdef uint32_t document, i, j, token, term, total = 0
        for i in range(self.terms.count):
            places[order[i]], total = total, total + places[order[i]]
        occurrences = <uint32_t*>extend(&self.occurrences, 4 * <size_t>total)
        for document in range(self.documents):
            for i in range(items(&self.token_ends)[document], items(&self.token_ends)[document + 1]):
                token = items(&self.tokens)[i]
                for j in range(ends[token >> WEIGHT_BITS], ends[(token >> WEIGHT_BITS) + 1]):
                    term = items(&self.expansions)[j]
                    occurrences[places[term]] = document << WEIGHT_BITS | token & WEIGHT_MASK
                    places[term] += 1
        return 0

    cdef int write_lists(self, Encoder encoder, uint32_t* order) except -1 nogil:
        cdef uint32_t* occurrences = items(&self.occurrences)
        cdef uint32_t i, end, document, frequency, at = 0
        for i in range(self.terms.count):
            end = items(&self.term_ends)[order[i]]
            while at < end:
                document, frequency = occurrences[at] >> WEIGHT_BITS, 0
                while at < end and occurrences[at] >> WEIGHT_BITS == document:
                    frequency += max(occurrences[at] & WEIGHT_MASK, 1)
                    at += 1
                encoder.add_posting(document, frequency, items(&self.lengths)[document])
            encoder.end_list(self.terms.at(order[i]))
        return 0


cdef inline uint32_t* items(Buffer* buffer) noexcept nogil:
    return <uint32_t*>buffer.data


cdef inline int push(Buffer* buffer, uint32_t item) except -1 nogil:
    return append(buffer, &item, 4)
