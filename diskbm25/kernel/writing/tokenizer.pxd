cimport cython
from libc.stdint cimport uint8_t, uint32_t

from ..base.buffers cimport Buffer
from ..base.strings cimport Strings

cdef enum:
    VERBATIM = 0xFF  # in no UTF-8; it starts each word that is a term as it stands
    ID = -1
    FILTER_VALUES = -2

cdef struct Value:  # one of a field's, or all of a document's filter values
    uint32_t start, end  # in the tokens
    int field  # or FILTER_VALUES


@cython.final
cdef class Tokenizer:
    cdef size_t fields
    cdef bint signs
    cdef uint8_t folding[256]  # It gives 0 for a byte that parts words.
    cdef Strings words, ids
    cdef Buffer tokens  # the number of each word of the text
    cdef Buffer values, first_values  # all documents' end to end, and where each document's start
    cdef Buffer word_counts
    cdef Buffer latest, earlier  # each id's last document, and the documents whose id came again
    cdef Buffer scratch, batch
    cdef uint32_t* id_order
    cdef uint32_t handed_out  # the words that are no longer new
    cdef readonly uint32_t documents

    cdef size_t memory(self) noexcept
