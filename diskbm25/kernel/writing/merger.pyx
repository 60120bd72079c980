# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Streams the live part of several segments into one, keeping the documents' order."""

cimport cython
from libc.stdint cimport uint32_t
from libc.stdlib cimport free

from ..base.buffers cimport Buffer, Slice, append, compare, corrupt, whole
from ..codec.blocks cimport BLOCK
from ..codec.lexicon cimport STOP_TERM, WORD_TERM, Entry, TermCursor, kind_of, next_term, start_terms
from ..codec.positions cimport Extent, read_positions
from ..codec.postings cimport END, Cursor, load_block, next_block, open_list
from ..codec.rows cimport Rows, RowWriter, read_row
from ..segments.reader cimport Renumbering, SegmentReader
from ..segments.segment cimport Parts, Segment, field_length, gather_lengths, is_dead, length_at
from .encoder cimport Encoder

cdef struct Source:
    void* reader
    void* numbering
    bint has_term  # the one being written


@cython.final
cdef class Merger:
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
            reader, numbering = SegmentReader(segment), Renumbering(segment, first)
            self.owned += [reader, numbering]
            source = Source(<void*>reader, <void*>numbering, False)
            append(&self.table, &source, sizeof(Source))
            first += segment.parts.documents - segment.parts.dead
        self.sources, self.count = <Source*>self.table.data, len(self.owned) // 2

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
        self.rewind(False)
        while self.next_least():
            if encoder.positions is None and kind_of(whole(&self.term)) in (STOP_TERM, WORD_TERM):
                continue
            for i in range(self.count):
                if self.sources[i].has_term:
                    copy_list(<SegmentReader>self.sources[i].reader, <Renumbering>self.sources[i].numbering, encoder)
            encoder.end_list(whole(&self.term))
        return 0

    cdef void rewind(self, bint ids) noexcept nogil:
        cdef size_t i
        cdef Parts* parts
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


cdef int copy_list(SegmentReader source, Renumbering numbering, Encoder encoder) except -1 nogil:
    cdef Cursor* cursor = &source.cursor
    cdef uint32_t lengths[BLOCK]
    cdef uint32_t i, number, count
    cdef Entry* entry = &source.term.entry
    cdef Extent extent = Extent(entry.positions, entry.positions + entry.positions_size, entry.skip)
    cdef bint has_positions = encoder.positions is not None and kind_of(whole(&source.term.term)) <= STOP_TERM
    open_list(cursor, &source.parts.lists, entry)
    source.positions.base = END
    while cursor.base != END:
        load_block(cursor)
        gather_lengths(source.parts, cursor.documents, cursor.count, lengths)
        for i in range(cursor.count):
            number = numbering.of(cursor.documents[i])
            if number != END:
                encoder.add_posting(number, cursor.frequencies[i], lengths[i])
                if has_positions:
                    count = read_positions(&source.positions, cursor, &extent, i)
                    encoder.add_positions(<uint32_t*>source.positions.found.data, count)
        next_block(cursor)
    return 0
