cimport cython
from libc.stdint cimport uint16_t, uint32_t

from ..base.buffers cimport Buffer, Slice
from ..base.streams cimport Sink
from ..codec.blocks cimport BLOCK
from ..codec.lexicon cimport Entry, LexiconWriter
from ..codec.positions cimport PositionWriter
from ..codec.postings cimport Skip


@cython.final
cdef class Encoder:
    cdef Sink postings, skips, lengths, short_lengths, field_lengths
    cdef PositionWriter positions  # None for a segment that has none
    cdef readonly LexiconWriter terms, numbers
    cdef readonly uint32_t length_shift
    cdef uint32_t block
    cdef float a, b

    # the list being written
    cdef Entry entry
    cdef uint32_t waiting, base
    cdef uint32_t gaps[BLOCK]
    cdef uint32_t frequencies[BLOCK]
    cdef uint16_t dampings[BLOCK]
    cdef uint32_t* histogram  # of the list's dampings
    cdef uint16_t least, most

    cdef int add_length(self, uint32_t length) except -1 nogil
    cdef int add_field_length(self, uint32_t length) except -1 nogil
    cdef int add_id(self, Slice id, uint32_t document) except -1 nogil
    cdef int room(self) except -1 nogil
    cdef int add_postings(
        self, const uint32_t* documents, const uint32_t* frequencies, const uint32_t* lengths, uint32_t count
    ) except -1 nogil
    cdef int end_list(self, Slice term, uint32_t majority=*) except -1 nogil


cdef inline bint is_majority(uint32_t having, uint32_t documents) noexcept nogil:
    """Whether a word is in so many of its term's documents that the others make the shorter list."""
    return having > documents // 2
