cimport cython

from ..base.buffers cimport Buffer
from .tokenizer cimport Tokenizer
from .vocabulary cimport Vocabulary

# An occurrence's first cell is its document and its field's weight. Its second is its position and a mark.
# That leaves 25 bits for the document, which `tuning.flush_documents` keeps to.
cdef enum:
    WEIGHT_BITS = 7
    WEIGHT_MASK = (1 << WEIGHT_BITS) - 1
    USUAL_SHIFT = 31
    POSITION_MASK = 0x7FFFFFFF


@cython.final
cdef class Inverter:
    cdef Tokenizer text
    cdef Vocabulary vocabulary
    cdef bytes weights
    cdef size_t text_memory  # at the last `take_stock`
    cdef Buffer cells, starts  # all keys' occurrences, and where each key's start
    cdef Buffer lengths, field_lengths
