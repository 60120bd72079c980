# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Cuts documents into words, which are the runs that `runs.pxd` defines, and keeps each word as its number."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DATA
from libc.stdint cimport uint8_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memchr

from ..base.buffers cimport (
    Slice, append, append_varint, extend, grow_zeroed, reserve, slice_of, take_sized, take_varint, whole,
)
from ..base.strings cimport AT_ONCE, Strings
from ..segments.predicate cimport append_filter_term
from .arrays cimport append_sized, count_of, items, push
from .runs cimport in_run, may_be_letter

from array import array

cdef struct Part:  # of a document: its id, its filter values, or one value of a field
    Slice text
    bint verbatim
    int field  # or ID, or FILTER_VALUES


@cython.final
cdef class Tokenizer:
    """Holds the documents of the next segment as the numbers of their words.

    With `signs`, `C++` and `U.S.A` are one word each. ASCII is put in lower case, unless words are to be `cased`.
    """

    def __cinit__(self, size_t fields, bint signs, bint cased):
        cdef uint32_t byte
        self.fields, self.signs = fields, signs
        for byte in range(256):
            if in_run(byte, signs):
                self.folding[byte] = byte | 32 if byte - 65u < 26 and not cased else byte
        self.words, self.ids = Strings(), Strings()
        push(&self.first_values, 0)

    def __dealloc__(self):
        free(self.tokens.data)
        free(self.values.data)
        free(self.first_values.data)
        free(self.word_counts.data)
        free(self.latest.data)
        free(self.earlier.data)
        free(self.scratch.data)
        free(self.batch.data)

    cdef size_t memory(self) noexcept:
        return self.tokens.size + self.values.size + self.word_counts.size + self.words.memory() + self.ids.memory()

    @property
    def superseded(self):
        """The documents whose id was added again later."""
        return array("I", PyBytes_FromStringAndSize(<char*>self.earlier.data, self.earlier.size))

    def add(self, list ids not None, list values not None, list rows not None):
        """Adds documents. `values` has each one's fields in turn, and `rows` each one's filter values.

        A field is text, or terms as bytes that each follow 0xFF, or a tuple of several such values.
        """
        cdef size_t i, j, first_token = count_of(&self.tokens)
        cdef list copies = []
        self.batch.size = 0
        for i in range(len(ids)):
            queue(self, ids[i], ID, copies)
            for j in range(self.fields):
                value = values[i * self.fields + j]
                if type(value) is tuple:
                    for each in <tuple>value:
                        queue(self, each, j, copies)
                else:
                    queue(self, value, j, copies)
            queue(self, rows[i], FILTER_VALUES, copies)
        with nogil:
            for i in range(self.batch.size // sizeof(Part)):
                add_part(self, <Part*>self.batch.data + i)
            grow_zeroed(&self.word_counts, 4 * <size_t>self.words.count)
            for i in range(first_token, count_of(&self.tokens)):
                items(&self.word_counts)[items(&self.tokens)[i]] += 1

    def new_words(self):
        """The words that came since the last call, packed with their counts. As a copy, it can be read during `add`."""
        cdef uint32_t number
        self.scratch.size = 0
        for number in range(self.handed_out, self.words.count):
            append_sized(&self.scratch, self.words.at(number))
            append_varint(&self.scratch, items(&self.word_counts)[number])
        self.handed_out = self.words.count
        return PyBytes_FromStringAndSize(<char*>self.scratch.data, self.scratch.size)

    def sort_ids(self):
        with nogil:
            self.id_order = self.ids.sort()


cdef inline int queue(Tokenizer self, value, int field, list copies) except -1:
    """Adds a part to the batch. ASCII text is read where it lies. Other text is encoded, and kept alive in `copies`."""
    cdef Part part
    if not isinstance(value, str):
        part = Part(slice_of(value), True, field)
    elif value.isascii():
        part = Part(Slice(<const uint8_t*>PyUnicode_DATA(value), len(value)), False, field)
    else:
        copies.append(value.encode("utf-8", "surrogatepass"))
        part = Part(slice_of(copies[len(copies) - 1]), False, field)
    return append(&self.batch, &part, sizeof(Part))


cdef int add_part(Tokenizer self, Part* part) except -1 nogil:
    """A document's id comes first, and its filter values last."""
    cdef Value value = Value(count_of(&self.tokens), 0, part.field)
    if part.field == ID:
        return add_id(self, part.text)
    if part.field == FILTER_VALUES:
        add_filter_values(self, part.text)
    elif part.verbatim:
        add_terms(self, part.text)
    else:
        add_text(self, part.text)
    value.end = count_of(&self.tokens)
    if part.field != FILTER_VALUES or value.end > value.start:
        append(&self.values, &value, sizeof(Value))
    if part.field == FILTER_VALUES:
        self.documents += 1
        push(&self.first_values, self.values.size // sizeof(Value))
    return 0


cdef int add_id(Tokenizer self, Slice id) except -1 nogil:
    cdef uint32_t number = intern_copy(self, self.ids, id)
    if number == count_of(&self.latest):
        return push(&self.latest, self.documents)
    push(&self.earlier, items(&self.latest)[number])
    items(&self.latest)[number] = self.documents
    return 0


cdef int add_text(Tokenizer self, Slice text) except -1 nogil:
    cdef Slice words[AT_ONCE]
    cdef size_t edges[2 * AT_ONCE]  # where words start and end, in turn
    cdef size_t i, at = 0, count = 0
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
        self.words.intern_all(words, count, <uint32_t*>extend(&self.tokens, 4 * count))
        count = 0
    return 0


cdef void keep_inner_dots(Slice text, uint8_t* folded) noexcept nogil:
    """Puts back each dot that is between two letters. Dots are few, so this costs less than a test of each byte."""
    cdef const uint8_t* dot = text.data
    while text.size > 2:
        dot = <const uint8_t*>memchr(dot + 1, c".", text.data + text.size - 2 - dot)
        if dot == NULL:
            return
        if may_be_letter((dot - 1)[0]) and may_be_letter(dot[1]):
            folded[dot - text.data] = c"."


cdef int add_terms(Tokenizer self, Slice rest) except -1 nogil:
    cdef const uint8_t* following
    cdef size_t size
    while rest.size:
        following = <const uint8_t*>memchr(rest.data + 1, VERBATIM, rest.size - 1)
        size = following - rest.data if following != NULL else rest.size
        push(&self.tokens, intern_copy(self, self.words, Slice(rest.data, size)))
        rest = Slice(rest.data + size, rest.size - size)
    return 0


cdef int add_filter_values(Tokenizer self, Slice row) except -1 nogil:
    cdef Slice value
    while row.size:
        key = take_varint(&row)
        take_sized(&row, &value)
        self.scratch.size = 0
        extend(&self.scratch, 1)[0] = VERBATIM
        append_filter_term(&self.scratch, key, value)
        push(&self.tokens, self.words.intern(whole(&self.scratch)))
    return 0


cdef int intern_copy(Tokenizer self, Strings strings, Slice string) except -1 nogil:
    """Interns a string by way of `scratch`, since Strings reads past a string's end and a buffer has SLACK."""
    self.scratch.size = 0
    reserve(&self.scratch, 0)
    append(&self.scratch, string.data, string.size)
    return strings.intern(whole(&self.scratch))
