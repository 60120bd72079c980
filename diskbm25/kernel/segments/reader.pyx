# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Reads of a segment other than ranking: ids, lengths, terms and whole posting lists."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport free, malloc

from ..base.bits cimport ones
from ..base.buffers cimport Slice, corrupt, load64, slice_of, whole
from ..base.streams cimport cell
from ..codec.lexicon cimport find_term, free_terms, kind_of, next_term, seek_term, start_terms
from ..codec.positions cimport free_positions
from ..codec.postings cimport END, frequency_in, load_block, next_block, open_list
from ..codec.rows cimport read_row
from .predicate cimport Predicate
from .segment cimport Segment, SegmentView, field_length, is_dead, length_at

from array import array

cdef enum:
    # One call of `terms` returns about so many bytes at most, however long the terms are.
    LISTED_BYTES = 1 << 16


@cython.final
cdef class SegmentReader:
    """One thread's cursors on a segment. Documents are given and returned by their number in it."""

    def __cinit__(self, Segment segment not None):
        self.segment = segment
        self.parts = &segment.parts

    def __dealloc__(self):
        free_terms(&self.term)
        free(self.cursor.spill.data)
        free(self.spill.data)
        free_positions(&self.positions)

    cdef int live_number(self) except -2 nogil:
        """The document of the id under the cursor, or -1 if it is dead."""
        if self.term.entry.first >= self.parts.documents:
            corrupt("an id points outside its segment")
        return -1 if is_dead(self.parts, self.term.entry.first) else <int>self.term.entry.first

    def find(self, bytes id not None):
        """The live document with this id, or -1."""
        return self.live_number() if find_term(&self.term, &self.parts.numbers, slice_of(id)) else -1

    def replaced_by(self, SegmentReader newer not None):
        """The live documents whose ids are live in `newer` too. Walks the smaller, and seeks the larger."""
        cdef SegmentReader walked = newer if newer.parts.documents < self.parts.documents else self
        cdef SegmentReader sought = self if walked is newer else newer
        replaced = array("I")
        start_terms(&walked.term, &walked.parts.numbers)
        start_terms(&sought.term, &sought.parts.numbers)
        while next_term(&walked.term):
            if seek_term(&sought.term, whole(&walked.term.term)):
                if self.live_number() >= 0 and newer.live_number() >= 0:
                    replaced.append(self.term.entry.first)
        return replaced

    def live(self, uint32_t start, uint32_t end, Predicate where=None):
        """The live documents in a range that pass a filter."""
        cdef uint32_t document
        cdef Slice row
        found = array("I")
        for document in range(start, min(end, self.parts.documents)):
            if is_dead(self.parts, document):
                continue
            if where is not None:
                read_row(&self.parts.filters, document, &row, &self.spill)
            if where is None or where.accepts(row):
                found.append(document)
        return found

    def id(self, uint32_t document):
        cdef Slice row
        read_row(&self.parts.ids, document, &row, &self.spill)
        return row.data[:row.size]

    def row_bytes(self, uint32_t document):
        """The size of a document's id and filter values."""
        cdef Slice id, values = Slice(NULL, 0)
        read_row(&self.parts.ids, document, &id, &self.spill)
        if self.parts.filters.index.size:
            read_row(&self.parts.filters, document, &values, &self.spill)
        return id.size + values.size

    def length(self, uint32_t document):
        return length_at(self.parts, document)

    def field_lengths(self, documents):
        """Each field's unweighted length, summed over these documents, in a segment that keeps them."""
        cdef uint32_t field
        return [
            sum([field_length(self.parts, document, field) for document in documents])
            for field in range(self.parts.lists.fields if self.parts.field_lengths != NULL else 0)
        ]

    def terms(self, bytes start not None, Py_ssize_t most):
        """Up to `most` terms from `start` on, each with its live document frequency, which may be 0.

        It stops sooner once they take `LISTED_BYTES`.
        """
        cdef size_t size = 0
        found = []
        start_terms(&self.term, &self.parts.terms)
        seek_term(&self.term, slice_of(start))
        while self.term.valid and len(found) < most and not kind_of(whole(&self.term.term)):
            term = self.term.term.data[:self.term.term.size]
            found.append((term, self.segment.live_postings(&self.term.entry, &self.cursor)))
            size += self.term.term.size
            if size >= LISTED_BYTES:
                break
            next_term(&self.term)
        return found

    def frequency(self, bytes term not None, uint32_t document):
        return frequency_in(&self.cursor, document) if open_term(self, term) else 0

    def term_counts(self, uint32_t document):
        """Each term of one document. With no forward index, this walks the whole lexicon."""
        counts = {}
        start_terms(&self.term, &self.parts.terms)
        while next_term(&self.term) and not kind_of(whole(&self.term.term)):
            if self.term.entry.first <= document:
                open_list(&self.cursor, &self.parts.lists, &self.term.entry)
                if frequency := frequency_in(&self.cursor, document):
                    counts[self.term.term.data[:self.term.term.size]] = frequency
        return counts

    def postings(self, bytes term not None, uint32_t first):
        """A term's live documents and its frequencies in them. Live documents are numbered in order from `first`."""
        cdef Renumbering numbering = Renumbering(self.segment, first)
        cdef uint32_t i, kept, number
        documents, frequencies = array("I"), array("I")
        if open_term(self, term):
            while self.cursor.base != END:
                load_block(&self.cursor)
                kept = 0
                for i in range(self.cursor.count):
                    number = numbering.of(self.cursor.documents[i])
                    self.cursor.documents[kept] = number
                    self.cursor.frequencies[kept] = self.cursor.frequencies[i]
                    kept += number != END
                documents.frombytes((<char*>self.cursor.documents)[:4 * kept])
                frequencies.frombytes((<char*>self.cursor.frequencies)[:4 * kept])
                next_block(&self.cursor)
        return documents, frequencies


cdef bint open_term(SegmentReader reader, bytes term) except -1:
    if not find_term(&reader.term, &reader.parts.terms, slice_of(term)):
        return False
    open_list(&reader.cursor, &reader.parts.lists, &reader.term.entry)
    return True


@cython.final
cdef class Renumbering:
    """The numbers that live documents take, from `first`, once the dead ones are gone."""

    def __cinit__(self, Segment segment not None, uint32_t first):
        cdef uint32_t word, dead = 0
        cdef SegmentView* parts = &segment.parts
        self.first = first
        if parts.dead == 0:
            return
        self.words = <DeadWord*>malloc((parts.documents // 64 + 1) * sizeof(DeadWord))
        if self.words == NULL:
            raise MemoryError
        for word in range((parts.documents + 63) // 64):
            self.words[word] = DeadWord(load64(cell(parts.tombstones, word, 8)), dead)
            dead += ones(self.words[word].bits)
        if dead != parts.dead:
            corrupt("a segment's tombstones do not add up")

    def __dealloc__(self):
        free(self.words)

    cdef uint32_t of(self, uint32_t document) noexcept nogil:
        """A live document's new number, or END for a dead one."""
        cdef DeadWord* word
        cdef uint64_t bit = <uint64_t>1 << (document % 64)
        if self.words == NULL:
            return self.first + document
        word = &self.words[document // 64]
        return END if word.bits & bit else self.first + document - word.before - ones(word.bits & (bit - 1))

    cdef void of_all(self, const uint32_t* documents, uint32_t count, uint32_t* numbers) noexcept nogil:
        cdef uint32_t i
        for i in range(count):
            numbers[i] = self.of(documents[i])
