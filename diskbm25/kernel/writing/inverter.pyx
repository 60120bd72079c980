# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Turns documents into one segment's posting lists.

Text is only cut into words as it arrives: the runs that `runs.pxd` defines.
What a word's terms are (none, one or several) is asked once for each distinct
word. At the flush, a counting sort gathers the terms' postings, with their positions.
"""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DATA
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memchr, memset

from ..base.bits cimport prefetch
from ..base.buffers cimport (
    Buffer, Slice, append, append_varint, extend, grow_zeroed, reserve, slice_of, take_sized, take_varint, whole,
)
from ..base.strings cimport AT_ONCE, Strings
from ..codec.blocks cimport bit_width
from ..codec.lexicon cimport STOP_TERM, WORD_TERM, kind_of
from ..codec.positions cimport GAP, place_bits
from ..segments.predicate cimport append_filter_term
from .encoder cimport Encoder
from .runs cimport in_run, may_be_letter

from array import array

from diskbm25.errors import InvalidDocument

cdef enum:
    WEIGHT_BITS = 7  # below a word's number in a token, and below a document's in an occurrence
    WEIGHT_MASK = (1 << WEIGHT_BITS) - 1
    VERBATIM = 0xFF  # in no UTF-8; it starts each token that is a term as it stands
    BYTES_A_CALL = 1 << 16  # of words that are analysed together, and of terms that are numbered together
    LONGEST_WRITTEN = 255  # bytes of a word that a prefix or a typo can lead to

cdef bytes STOP = bytes([STOP_TERM]), WORD = bytes([WORD_TERM])

# What an occurrence of a term brings. In an index with positions, this is below each expansion's offset in its word.
cdef enum:
    COUNTED = 0  # a position, and a share of the length
    PLACED = 1  # a position alone
    LISTED = 2  # neither
    ROLE_BITS = 2

cdef struct Part:  # of a document: its id, its filter values, or one value of a field
    Slice text
    bint verbatim
    int field  # or ID, or FILTER_VALUES

cdef enum:
    ID = -1
    FILTER_VALUES = -2

cdef struct Value:  # of a field
    uint32_t end  # in the tokens
    int field


@cython.final
cdef class Inverter:
    """Use: `add` and `define` its `new_words`, any number of times; then `gather`, the sorts, and `write`.

    `define` may run beside `add` or `sort_ids` on another thread, and `gather` beside `sort_terms`.
    With `signs`, `C++` and `U.S.A` are one word each. ASCII is put in lower case, unless the words are to be `cased`.
    """

    cdef bytes weights
    cdef uint8_t folding[256]  # It gives 0 for a byte that parts words.
    cdef bint signs, has_positions
    cdef Strings words, terms, ids
    cdef Buffer tokens, token_ends  # each document's tokens, end to end
    cdef Buffer expansions, expansion_ends  # each word's terms, end to end
    cdef Buffer word_counts
    cdef Buffer values, offsets, advances  # With positions: where each value ends, and each expansion and word stands.
    cdef Buffer field_lengths, found
    cdef size_t next_value
    cdef Buffer latest, earlier  # each id's last document, and the documents whose id came again
    cdef Buffer lengths, term_ends, occurrences, scratch, spellings, batch
    cdef uint32_t* id_order
    cdef uint32_t* term_order
    cdef size_t text_memory  # what `add` had taken at the last `new_words`
    cdef uint64_t occurrence_count  # of the terms of that text, as far as its words are defined
    cdef readonly uint32_t documents, longest
    cdef readonly uint64_t total_length

    def __cinit__(self, weights, bint signs=False, bint cased=False, bint has_positions=False):
        cdef uint32_t byte
        self.weights, self.signs, self.has_positions = bytes(weights), signs, has_positions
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
        free(self.values.data)
        free(self.offsets.data)
        free(self.advances.data)
        free(self.field_lengths.data)
        free(self.found.data)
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
        """About the heap that a flush would peak at, for the text before the last `new_words`, once those are defined.

        It reads nothing that `add` changes. The table of terms counts twice, since growing and sorting copy it.
        """
        return (
            self.text_memory + (8 if self.has_positions else 4) * self.occurrence_count + 2 * self.terms.memory()
            + self.expansions.size + self.expansion_ends.size + self.offsets.size + self.advances.size
        )

    @property
    def is_full(self):
        """Whether more batches might overflow the numbers of words or of occurrences. Not for use beside `add`."""
        return self.words.count >= 1 << 23 or max(self.tokens.size, self.occurrence_count) >= 1 << 30

    @property
    def superseded(self):
        return array("I", PyBytes_FromStringAndSize(<char*>self.earlier.data, self.earlier.size))

    @property
    def total_field_lengths(self):
        """Unweighted, and empty unless the segment keeps each field's lengths."""
        cdef size_t i, fields = len(self.weights)
        totals = [0] * fields if self.has_positions and fields > 1 else []
        for i in range(self.field_lengths.size // 4 if totals else 0):
            totals[i % fields] += items(&self.field_lengths)[i]
        return totals

    def add(self, list ids not None, list values not None, list rows not None):
        """`values` has each document's fields in turn, and `rows` each one's filter values.

        A field is text, or terms as bytes that each follow 0xFF, or a tuple of several such values.
        """
        cdef size_t i, j, fields = len(self.weights), first_token = self.tokens.size // 4
        cdef const uint8_t* weights = self.weights
        cdef list copies = []
        self.batch.size = 0
        for i in range(len(ids)):
            self.queue(ids[i], ID, copies)
            for j in range(fields):
                value = values[i * fields + j]
                if type(value) is tuple:
                    for each in <tuple>value:
                        self.queue(each, j, copies)
                else:
                    self.queue(value, j, copies)
            self.queue(rows[i], FILTER_VALUES, copies)
        with nogil:
            for i in range(self.batch.size // sizeof(Part)):
                self.add_part(<Part*>self.batch.data + i, weights)
            self.count_words(first_token)

    cdef inline int queue(self, value, int field, list copies) except -1:
        cdef Part part = part_of(value, copies)
        part.field = field
        return append(&self.batch, &part, sizeof(Part))

    cdef int add_part(self, Part* part, const uint8_t* weights) except -1 nogil:
        """A document's id comes first, and its filter values last."""
        if part.field == ID:
            return self.add_id(part.text)
        if part.field == FILTER_VALUES:
            self.add_filter_values(part.text)
            self.documents += 1
            push(&self.token_ends, self.tokens.size // 4)
        elif part.verbatim:
            self.add_terms(part.text, weights[part.field])
        else:
            self.add_text(part.text, weights[part.field])
        cdef Value value = Value(self.tokens.size // 4, part.field)
        return append(&self.values, &value, sizeof(Value)) if self.has_positions else 0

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
        cdef size_t i, at = 0, count = 0
        cdef uint32_t* tokens
        cdef uint8_t* folded
        cdef bint inside = False
        self.scratch.size = 0
        folded = extend(&self.scratch, text.size + 1)
        for i in range(text.size):
            folded[i] = self.folding[text.data[i]]
        folded[text.size] = 0
        if self.signs:
            keep_inner_dots(text, folded)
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
        """A packed copy of those not yet defined, with their counts, which `define` can read while `add` goes on."""
        cdef uint32_t number, defined = self.expansion_ends.size // 4 - 1
        cdef uint32_t* ends = items(&self.expansion_ends)
        cdef size_t per_document = 48 + 4 * len(self.weights) * self.has_positions
        self.text_memory = self.tokens.size + self.values.size + self.word_counts.size + self.words.memory()
        self.text_memory += self.ids.memory() + per_document * self.documents
        self.occurrence_count = self.scratch.size = 0
        for number in range(defined):
            self.occurrence_count += <uint64_t>items(&self.word_counts)[number] * (ends[number + 1] - ends[number])
        for number in range(defined, self.words.count):
            append_sized(&self.scratch, self.words.at(number))
            append_varint(&self.scratch, items(&self.word_counts)[number])
        return PyBytes_FromStringAndSize(<char*>self.scratch.data, self.scratch.size)

    def define(self, bytes words not None, terms_of):
        """`terms_of(texts)` gives each one's terms, or with positions its (term, word as written, position) triples.

        A stop word has no term. They all wait in `spellings`, to be numbered many at a time.
        """
        cdef Slice rest = slice_of(words)
        cdef uint32_t before, count = self.expansions.size // 4
        cdef uint64_t times
        while rest.size:
            some, counts = take_words(&rest)
            analyzed = iter(terms_of([word for word in some if type(word) is str]))
            for word, times in zip(some, counts):
                before = count
                if not self.has_positions:
                    for term in (word,) if type(word) is bytes else next(analyzed):
                        count += self.spell(encode(term))
                else:
                    count += self.spell_tokens(((word, word, 0),) if type(word) is bytes else next(analyzed))
                push(&self.expansion_ends, count)
                self.occurrence_count += times * (count - before)
        self.number_terms()

    cdef int spell_tokens(self, tokens) except -1:
        """Returns how many expansions they make."""
        cdef uint32_t position, advance = 0, count = 0
        cdef bytes term, word
        for given, written, position in tokens:
            word, advance = encode(written), position + 1
            term = STOP + word if given is None else encode(given)
            kind = kind_of(slice_of(term))
            count += self.spell(term)
            push(&self.offsets, position << ROLE_BITS | (PLACED if kind == STOP_TERM else LISTED if kind else COUNTED))
            if kind == 0 and 0 < len(word) <= LONGEST_WRITTEN and 0 not in word:
                count += self.spell(written_key(word, term))
                push(&self.offsets, LISTED)
        push(&self.advances, advance)
        return count

    cdef int spell(self, bytes term) except -1:
        """Returns 1, for counting."""
        if self.spellings.size >= BYTES_A_CALL:
            self.number_terms()
        return append_sized(&self.spellings, slice_of(term))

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
        cdef uint32_t document, fields = len(self.weights)
        self.words = None
        with nogil:
            self.place_terms()
            for document in range(self.documents):
                self.add_length(self.scatter_placed(fields) if self.has_positions else self.scatter(document))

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
        extend(&self.occurrences, (8 if self.has_positions else 4) * <size_t>total)
        return 0

    cdef uint64_t scatter(self, uint32_t document) except? 0 nogil:
        """Returns the document's length."""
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
        return length

    cdef uint64_t scatter_placed(self, uint32_t fields) except? 0 nogil:
        """As `scatter`, for the next document, with each occurrence's position after it."""
        cdef uint32_t* places = items(&self.term_ends) + 1
        cdef uint32_t* ends = items(&self.expansion_ends)
        cdef uint32_t* tokens = items(&self.tokens)
        cdef uint32_t* slot
        cdef uint32_t document = self.lengths.size // 4, shift = place_bits(bit_width(fields - 1))
        cdef uint32_t i = items(&self.token_ends)[document], last = self.tokens.size // 4 - 1
        cdef uint32_t j, word, offset, counted
        cdef uint64_t length = 0, place = 0
        cdef int field = ID
        cdef Value* value
        grow_zeroed(&self.field_lengths, 4 * <size_t>fields * (document + 1))
        while field != FILTER_VALUES:
            value = <Value*>self.values.data + self.next_value
            place, field, counted = place + GAP if value.field == field else 0, value.field, 0
            self.next_value += 1
            while i < value.end:
                prefetch(&ends[tokens[min(i + 32, last)] >> WEIGHT_BITS])
                prefetch(&items(&self.expansions)[ends[tokens[min(i + 16, last)] >> WEIGHT_BITS]])
                word = tokens[i] >> WEIGHT_BITS
                for j in range(ends[word], ends[word + 1]):
                    offset = items(&self.offsets)[j]
                    slot = items(&self.occurrences) + 2 * <size_t>places[items(&self.expansions)[j]]
                    places[items(&self.expansions)[j]] += 1
                    slot[0] = document << WEIGHT_BITS | tokens[i] & WEIGHT_MASK
                    slot[1] = (<uint32_t>field << shift) + place + (offset >> ROLE_BITS)
                    counted += offset % (1 << ROLE_BITS) == COUNTED
                place += items(&self.advances)[word]
                i += 1
            if counted:
                items(&self.field_lengths)[<size_t>fields * document + field] += counted
                length += <uint64_t>counted * (tokens[i - 1] & WEIGHT_MASK)
            if field >= 0 and (place + GAP) >> shift:
                raise InvalidDocument("a document has too many words in one field; split it, or use positions=False")
        return length

    cdef int add_length(self, uint64_t length) except -1 nogil:
        if length >> 31:
            raise InvalidDocument("a document has 2**31 terms or more, weights counted; split it")
        self.longest = max(self.longest, <uint32_t>length)
        self.total_length += length
        return push(&self.lengths, length)

    def write(self, Encoder encoder not None):
        cdef uint32_t i
        cdef size_t at
        with nogil:
            for i in range(self.documents):
                encoder.add_length(items(&self.lengths)[i])
            for at in range(self.field_lengths.size // 4 if encoder.field_lengths is not None else 0):
                encoder.add_field_length(items(&self.field_lengths)[at])
            for i in range(self.ids.count):
                encoder.add_id(self.ids.at(self.id_order[i]), items(&self.latest)[self.id_order[i]])
            for i in range(self.terms.count):
                self.write_list(encoder, self.term_order[i])

    cdef int write_list(self, Encoder encoder, uint32_t term) except -1 nogil:
        cdef size_t stride = 1 + self.has_positions
        cdef uint32_t* at = items(&self.occurrences) + stride * items(&self.term_ends)[term]
        cdef uint32_t* end = items(&self.occurrences) + stride * items(&self.term_ends)[term + 1]
        cdef uint32_t document, frequency, kind = kind_of(self.terms.at(term))
        cdef bint is_placed = self.has_positions and kind <= STOP_TERM
        while at < end:
            document, frequency, self.found.size = at[0] >> WEIGHT_BITS, 0, 0
            while at < end and at[0] >> WEIGHT_BITS == document:
                frequency += max(at[0] & WEIGHT_MASK, 1)
                if is_placed:
                    push(&self.found, at[1])
                at += stride
            # Only the number of documents that have a word matters, and frequencies of 1 take no bits.
            encoder.add_posting(document, 1 if kind == WORD_TERM else frequency, items(&self.lengths)[document])
            if is_placed:
                encoder.add_positions(items(&self.found), self.found.size // 4)
        return encoder.end_list(self.terms.at(term))


cdef inline bytes encode(term):
    return term if type(term) is bytes else (<str?>term).encode("utf-8", "surrogatepass")


cdef bytes written_key(bytes word, bytes term):
    """A word's key ends in its term, given as the number of bytes that the two share, and then the rest."""
    cdef Slice whole_word = slice_of(word), whole_term = slice_of(term)
    cdef uint8_t[2] link = [0, 0]
    while link[1] < min(whole_word.size, whole_term.size) and whole_word.data[link[1]] == whole_term.data[link[1]]:
        link[1] += 1
    return b"".join((WORD, word, (<char*>link)[:2], term[link[1]:]))


cdef void keep_inner_dots(Slice text, uint8_t* folded) noexcept nogil:
    """Puts back each dot that is between two letters. Dots are few, so this costs less than a test of each byte."""
    cdef const uint8_t* dot = text.data
    while text.size > 2:
        dot = <const uint8_t*>memchr(dot + 1, c".", text.data + text.size - 2 - dot)
        if dot == NULL:
            return
        if may_be_letter((dot - 1)[0]) and may_be_letter(dot[1]):
            folded[dot - text.data] = c"."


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


cdef inline Part part_of(value, list copies) except *:
    """ASCII is read where it lies. Other text is encoded, and kept in `copies`."""
    if not isinstance(value, str):
        return Part(slice_of(value), True, 0)
    if value.isascii():
        return Part(Slice(<const uint8_t*>PyUnicode_DATA(value), len(value)), False, 0)
    encoded = value.encode("utf-8", "surrogatepass")
    copies.append(encoded)
    return Part(slice_of(encoded), False, 0)


cdef inline int append_sized(Buffer* buffer, Slice part) except -1 nogil:
    """Returns 1, for counting."""
    append_varint(buffer, part.size)
    append(buffer, part.data, part.size)
    return 1


cdef inline uint32_t* items(Buffer* buffer) noexcept nogil:
    return <uint32_t*>buffer.data


cdef inline int push(Buffer* buffer, uint32_t item) except -1 nogil:
    return append(buffer, &item, 4)
