# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Streams the live part of several segments into one, keeping the documents' order."""

cimport cython
from libc.stdint cimport uint32_t
from libc.stdlib cimport free

from ..base.buffers cimport Buffer, Slice, append, compare, corrupt, whole
from ..codec.blocks cimport BLOCK
from ..codec.lexicon cimport STOP_TERM, WORD_TERM, Entry, TermCursor, find_term_of, kind_of, next_term, start_terms
from ..codec.positions cimport Extent
from ..codec.postings cimport END, Cursor, frequency_in, load_block, next_block, open_list
from ..codec.rows cimport Rows, RowWriter, read_row
from ..segments.reader cimport Renumbering, SegmentReader
from ..segments.segment cimport Segment, SegmentView, field_length, gather_lengths, is_dead, length_at
from .encoder cimport Encoder, is_majority

cdef struct Source:
    void* reader
    void* finder  # a second reader, for the term of the word that the first is on
    void* numbering
    bint has_term  # It has the key that is being written.
    bint has_word_term  # That key is a word as written, and it has the word's term.


@cython.final
cdef class Merger:
    """Merges the lexicons of some segments, and copies each key's live postings under their new numbers."""

    cdef list owned
    cdef Buffer table, term
    cdef Source* sources
    cdef size_t count

    def __cinit__(self, segments):
        cdef Segment segment
        cdef Source source
        cdef uint32_t first = 0
        self.owned = []
        for segment in segments:
            reader, finder, numbering = SegmentReader(segment), SegmentReader(segment), Renumbering(segment, first)
            self.owned += [reader, finder, numbering]
            source = Source(<void*>reader, <void*>finder, <void*>numbering, False, False)
            append(&self.table, &source, sizeof(Source))
            first += segment.parts.documents - segment.parts.dead
        self.sources, self.count = <Source*>self.table.data, len(self.owned) // 3

    def __dealloc__(self):
        free(self.table.data)
        free(self.term.data)

    def write(self, Encoder encoder not None, RowWriter ids not None, RowWriter filters):
        cdef size_t i
        for i in range(self.count if encoder.positions is not None else 0):
            if (<SegmentReader>self.sources[i].reader).parts.lists.fields != encoder.positions.fields:
                corrupt("a segment has another number of fields than its index")
        with nogil:
            for i in range(self.count):
                copy_documents(<SegmentReader>self.sources[i].reader, encoder, ids, filters)
            self.merge_ids(encoder)
            self.merge_terms(encoder)

    cdef int merge_ids(self, Encoder encoder) except -1 nogil:
        cdef size_t i
        cdef int document
        cdef bint taken
        self.rewind(True)
        while self.next_least():
            taken = False
            for i in range(self.count):
                document = (<SegmentReader>self.sources[i].reader).live_number() if self.sources[i].has_term else -1
                if document >= 0:
                    if taken:
                        corrupt("two live documents have one id")
                    encoder.add_id(whole(&self.term), (<Renumbering>self.sources[i].numbering).of(document))
                    taken = True
        return 0

    cdef int merge_terms(self, Encoder encoder) except -1 nogil:
        cdef size_t i
        cdef uint32_t kind
        self.rewind(False)
        while self.next_least():
            kind = kind_of(whole(&self.term))
            if encoder.positions is None and kind in (STOP_TERM, WORD_TERM):
                continue
            if kind == WORD_TERM:
                self.merge_word(encoder)
                continue
            for i in range(self.count):
                if self.sources[i].has_term:
                    copy_list(&self.sources[i], encoder, encoder.positions is not None and kind <= STOP_TERM)
            encoder.end_list(whole(&self.term))
        return 0

    cdef int merge_word(self, Encoder encoder) except -1 nogil:
        """Lists the documents that have the word or, if they are fewer, those of its term that lack it."""
        cdef size_t i
        cdef uint32_t majority = self.count_majority()
        cdef Source* source
        for i in range(self.count):
            source = &self.sources[i]
            # A source may list the documents that have the word where the result lists those that lack it, or the other
            # way round. Its complement is then copied.
            if (source.has_term and (<SegmentReader>source.reader).term.entry.majority > 0) != (majority > 0):
                copy_unlisted(source, encoder)
            elif source.has_term:
                copy_list(source, encoder, False)
        return encoder.end_list(whole(&self.term), majority)

    cdef int count_majority(self) except -1 nogil:
        """Returns how many live documents have the word, if they are most of its term's, or else 0.

        It leaves each source's `finder` on the word's term.
        """
        cdef size_t i
        cdef uint32_t of_term, listed, documents = 0, having = 0
        cdef Source* source
        for i in range(self.count):
            source = &self.sources[i]
            source.has_word_term = find_word_term(<SegmentReader>source.finder, whole(&self.term))
            of_term = live_postings(<SegmentReader>source.finder) if source.has_word_term else 0
            documents += of_term
            if source.has_term:
                listed = live_postings(<SegmentReader>source.reader)
                if not source.has_word_term or listed > of_term:
                    corrupt("a word's postings are not among those of its term")
                having += of_term - listed if (<SegmentReader>source.reader).term.entry.majority else listed
        return having if is_majority(having, documents) else 0

    cdef void rewind(self, bint ids) noexcept nogil:
        cdef size_t i
        cdef SegmentView* parts
        for i in range(self.count):
            parts = (<SegmentReader>self.sources[i].reader).parts
            start_terms(&(<SegmentReader>self.sources[i].reader).term, &parts.numbers if ids else &parts.terms)
            self.sources[i].has_term = True

    cdef bint next_least(self) except -1 nogil:
        """Step past the last term to the least that any source has, and mark those that have it."""
        cdef size_t i, first = self.count
        cdef TermCursor* cursor
        cdef Slice least
        cdef int order
        for i in range(self.count):
            cursor = &(<SegmentReader>self.sources[i].reader).term
            if self.sources[i].has_term:
                next_term(cursor)
            order = 1 if not cursor.valid else -1 if first == self.count else compare(whole(&cursor.term), least)
            self.sources[i].has_term = order <= 0
            if order < 0:
                first, least = i, whole(&cursor.term)
        if first == self.count:
            return False
        for i in range(first):
            self.sources[i].has_term = False
        self.term.size = 0
        append(&self.term, least.data, least.size)
        return True


cdef int copy_documents(SegmentReader source, Encoder encoder, RowWriter ids, RowWriter filters) except -1 nogil:
    cdef uint32_t document, field
    for document in range(source.parts.documents):
        if not is_dead(source.parts, document):
            encoder.add_length(length_at(source.parts, document))
            for field in range(source.parts.lists.fields if encoder.field_lengths is not None else 0):
                encoder.add_field_length(field_length(source.parts, document, field))
            copy_row(&source.parts.ids, document, ids, &source.spill)
            if filters is not None:
                copy_row(&source.parts.filters, document, filters, &source.spill)
    return 0


cdef int copy_row(Rows* rows, uint32_t document, RowWriter writer, Buffer* spill) except -1 nogil:
    cdef Slice row
    read_row(rows, document, &row, spill)
    return writer.add(row)


cdef inline bint find_word_term(SegmentReader finder, Slice word_key) except -1 nogil:
    return find_term_of(&finder.term, &finder.parts.terms, word_key, &finder.spill)


cdef inline int live_postings(SegmentReader reader) except -1 nogil:
    return reader.segment.live_postings(&reader.term.entry, &reader.cursor)


cdef inline Cursor* open_current(SegmentReader reader) except NULL nogil:
    open_list(&reader.cursor, &reader.parts.lists, &reader.term.entry)
    reader.positions.base = END
    return &reader.cursor


cdef int copy_list(Source* source, Encoder encoder, bint has_positions) except -1 nogil:
    cdef Cursor* cursor = open_current(<SegmentReader>source.reader)
    cdef uint32_t numbers[BLOCK]
    while cursor.base != END:
        load_block(cursor)
        (<Renumbering>source.numbering).of_all(cursor.documents, cursor.count, numbers)
        copy_block(<SegmentReader>source.reader, numbers, cursor.frequencies, encoder, has_positions)
        next_block(cursor)
    return 0


cdef int copy_unlisted(Source* source, Encoder encoder) except -1 nogil:
    """Copies the documents of a word's term that the word's own list leaves out."""
    if not source.has_word_term:
        return 0
    cdef Cursor* cursor = open_current(<SegmentReader>source.finder)
    cdef Cursor* listed = open_current(<SegmentReader>source.reader) if source.has_term else NULL
    cdef uint32_t numbers[BLOCK]
    cdef uint32_t ones[BLOCK]
    cdef uint32_t i
    while cursor.base != END:
        load_block(cursor)
        (<Renumbering>source.numbering).of_all(cursor.documents, cursor.count, numbers)
        for i in range(cursor.count):
            ones[i] = 1
            if listed != NULL and frequency_in(listed, cursor.documents[i]):
                numbers[i] = END
        copy_block(<SegmentReader>source.finder, numbers, ones, encoder, False)
        next_block(cursor)
    return 0


cdef int copy_block(
    SegmentReader reader, const uint32_t* numbers, const uint32_t* frequencies, Encoder encoder, bint has_positions
) except -1 nogil:
    """Copies the loaded block under new `numbers`, a stretch at a time. Those that are END are left out."""
    cdef Cursor* cursor = &reader.cursor
    cdef Entry* entry = &reader.term.entry
    cdef Extent extent = Extent(entry.positions, entry.positions + entry.positions_size, entry.skip)
    cdef uint32_t lengths[BLOCK]
    cdef uint32_t first = 0, end, limit
    gather_lengths(reader.parts, cursor.documents, cursor.count, lengths)
    while first < cursor.count:
        end = first + 1
        if numbers[first] != END:
            limit = min(cursor.count, first + <uint32_t>encoder.room())
            while end < limit and numbers[end] != END:
                end += 1
            encoder.add_postings(numbers + first, frequencies + first, lengths + first, end - first)
            if has_positions:
                encoder.positions.copy(&reader.positions, cursor, &extent, first, end)
        first = end
    return 0
