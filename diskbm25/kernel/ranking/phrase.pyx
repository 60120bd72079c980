# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Searches for a phrase with nothing beside it. That needs no windows, since each match has its whole score at once."""

from libc.stdint cimport uint32_t

from ..codec.blocks cimport BLOCK_ROOM, Block, Found, loops
from ..codec.postings cimport END, Cursor, load_documents, next_block, skip_to
from .leaves cimport Word, WordCursor, select_leaf, share_at
from .query cimport keep, threshold_of
from .tree cimport Alternative, alternatives_of, leaves_of


cdef int search_phrase(LeafReader reader, Admission admission, Query query, Scope* scope) except -1 nogil:
    """Intersects the two rarest words' lists a block at a time, and tries the phrase on what they share."""
    cdef Alternative* phrase = alternatives_of(reader.tree, leaves_of(reader.tree))
    cdef uint32_t[BLOCK_ROOM] postings, frequencies
    cdef Found shared = Found(&postings[0], &frequencies[0], 0)
    cdef uint32_t i, done
    cdef double score
    for i in range(phrase.words):
        if (<Word*>reader.words.data)[i].next == END:
            return 0
    select_leaf(reader, leaves_of(reader.tree))
    cdef Cursor* lead = &reader.start_phrase(phrase).cursor
    cdef Cursor* second = &(<WordCursor*>reader.cursors.data)[(<uint32_t*>reader.order.data)[1]].cursor
    while lead.base != END and second.base != END:
        # A block whose bound is below the threshold is passed without being decoded.
        done = 0 if reader.ceiling * share_at(reader, lead.block.damping) >= threshold_of(query) else lead.count
        while done < lead.count:
            done = intersect(lead, done, second, &shared)
            for i in range(shared.count):
                if reader.has_phrase(phrase, postings[i], threshold_of(query)):
                    score = reader.score
                    if admission.admits(query, scope.segment, lead.documents[postings[i]]):
                        keep(query, scope, &lead.documents[postings[i]], &score, 1)
        next_block(lead)
    return 0


cdef inline int intersect(Cursor* lead, uint32_t done, Cursor* other, Found* shared) except -1 nogil:
    """Finds which of the lead's postings from `done` on are in one block of the other list. Returns the new `done`."""
    load_documents(lead)
    lead.documents[lead.count], shared.count = END, 0
    skip_to(other, lead.documents[done])
    if other.base == END:
        return lead.count
    load_documents(other)
    cdef Block block = Block(&other.documents[0], other.packed_frequencies, other.count, other.block.frequency_bits)
    return loops.locate(block, lead.documents, done, shared)
