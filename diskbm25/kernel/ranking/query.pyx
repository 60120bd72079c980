# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""One query against some segments: its terms' lists going in, and its hits coming out."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_New
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset, strlen

from ..base.buffers cimport Buffer, Slice, append_short, extend, load64, slice_of
from ..base.streams cimport cell, expect
from ..codec.lexicon cimport Entry, TermCursor, find_term, free_terms
from ..codec.postings cimport Cursor, Lists, Skip
from ..codec.rows cimport expect_group, find_group, find_in_group, read_row
from ..segments.predicate cimport Predicate
from ..segments.segment cimport Segment, SegmentView
from .topk cimport PRESENT, TopK, document_of, score_of
from .tree cimport Alternative, Tree

cdef enum:
    AT_ONCE = 64  # So many hits' ids are fetched together, so that their waits overlap.
    EXPECTED_BYTES = 64 << 10  # So much of a list is asked for at first. Reading it through asks for more.


cdef class Collector:
    """What takes a query's matches, if more than their number and their scores is asked for.

    `collect` gets them in batches and in any order. It may raise `top.least`, and the search then prunes what falls
    below that. `finish` leaves the keys of the hits in `top`, in their order, and returns how many there are.
    """

    cdef int sift(self, Scope* scope, uint32_t* documents, double* scores, uint32_t count) except -1 nogil:
        """Drops matches that are not wanted whatever they score, to spare scoring them. Returns how many are left."""
        return count

    cdef int collect(
        self, TopK* top, Scope* scope, uint32_t* documents, double* scores, uint32_t count
    ) except -1 nogil:
        return 0

    cdef int finish(self, TopK* top) except -1 nogil:
        return 0


@cython.final
cdef class Query:
    """One search of some segments, and afterwards its results. `terms` maps each term to its weight.

    Call `rank`, `narrow`, and `keep_best` or `keep_count`, and then run it on a Searcher, once.
    """

    def __cinit__(self, tuple segments not None, terms, excluded, Tree tree=None):
        cdef uint32_t i, first = 0, wanted = len(terms) + len(excluded)
        cdef size_t size
        cdef Entry* entries
        cdef Segment segment
        self.segments, self.tree = segments, tree
        self.scope_count, self.term_count, self.excluded_count = len(segments), len(terms), len(excluded)
        self.encoded = [encode(term) for part in (terms, excluded) for term in part]
        size = self.scope_count * (sizeof(Scope) + wanted * sizeof(Entry)) + wanted * sizeof(Slice)
        size += self.term_count * (sizeof(uint64_t) + sizeof(double))
        self.scopes = <Scope*>memset(extend(&self.memory, size), 0, size)
        self.live = <uint64_t*>(self.scopes + self.scope_count)
        self.weights = <double*>(self.live + self.term_count)
        self.terms = <Slice*>(self.weights + self.term_count)
        entries = <Entry*>(self.terms + wanted)
        for i, weight in enumerate(terms.values() if tree is None else ()):
            self.weights[i] = weight
        for i in range(wanted):
            self.terms[i] = slice_of(self.encoded[i])
        for i in range(self.scope_count):
            segment = segments[i]
            self.scopes[i] = Scope(<void*>segment, &segment.parts, first, entries + i * wanted, NULL, 0)
            first += segment.parts.documents

    def __dealloc__(self):
        free(self.memory.data)
        free(self.top.keys.data)
        free(self.ids.data)

    def frequencies(self):
        """How many live documents have each term. Do not run the query afterwards: it would count them twice."""
        cdef TermCursor term
        cdef Cursor cursor
        memset(&term, 0, sizeof(TermCursor))
        cursor.spill = Buffer(NULL, 0, 0)
        try:
            with nogil:
                self.look_up(&term, &cursor)
        finally:
            free_terms(&term)
            free(cursor.spill.data)
        return [self.live[j] for j in range(self.term_count)]

    @staticmethod
    def of_phrase(tuple segments not None, list terms not None, uint32_t slop, weights):
        """One phrase and nothing else, which is common enough to be weighed here and not in Python."""
        cdef list keys = [encode(term) for term in terms]
        return Query(segments, keys, (), Tree([(-1, True, [(tuple(keys), slop, 0)])], 0, weights, weights))

    def rank(self, formula, double documents, double total_length, list frequencies):
        """Sets the BM25 variant and the corpus's statistics. Without `frequencies`, the segments' own are counted."""
        cdef Variant* v = &self.variant
        v.above, v.less, v.below, v.gain, v.saturation, v.b, v.floor = formula
        self.documents = documents
        self.a = v.saturation * (1 - v.b) if total_length else v.saturation
        self.b = v.saturation * v.b * documents / total_length if total_length else 0
        self.counted = frequencies is not None
        for j in range(self.term_count if self.counted else 0):
            self.live[j] = frequencies[j]

    def keep_best(self, size_t k, size_t offset, Collector collector=None):
        """Asks for the `k` hits that follow the first `offset`, by score or in the collector's order."""
        self.top.k, self.offset, self.collector = k and k + offset, offset, collector

    def keep_count(self, Collector collector=None):
        """Asks for no hits. The matches are counted in `matches`, or given to the collector."""
        self.counting, self.collector = True, collector

    def narrow(self, Predicate where, uint32_t least_terms, list within):
        """`within` has, for each segment, ascending documents as the bytes of 32-bit numbers."""
        cdef uint32_t i
        cdef Slice documents
        self.where, self.least_terms, self.within = where, least_terms, within
        self.confined = within is not None
        for i in range(self.scope_count if self.confined else 0):
            documents = slice_of(within[i])
            self.scopes[i].within = <const uint32_t*>documents.data
            self.scopes[i].within_count = documents.size // 4

    cdef int look_up(self, TermCursor* term, Cursor* cursor) except -1 nogil:
        """Find the terms in each segment, and count their live postings."""
        cdef uint32_t i, j
        cdef Scope* scope
        for i in range(self.scope_count):
            scope = &self.scopes[i]
            for j in range(self.term_count + self.excluded_count):
                if find_term(term, &scope.segment.terms, self.terms[j]):
                    scope.entries[j] = term.entry
                    if j < self.term_count and not self.counted:
                        self.live[j] += (<Segment>scope.owner).live_postings(&term.entry, cursor)
        return 0

    cdef int expect_lists(self) except -1 nogil:
        """Asks for the start of every list in every segment, so that the disk reads them side by side."""
        cdef uint32_t i, j
        cdef Lists* lists
        cdef Entry* entry
        for i in range(self.scope_count):
            lists = &self.scopes[i].segment.lists
            for j in range(self.term_count):
                entry = &self.scopes[i].entries[j]
                if entry.count > lists.block:
                    expect(lists.skips, entry.skip * sizeof(Skip), 1)
                if entry.size:
                    expect(lists.postings, entry.offset, min(entry.size, <uint64_t>EXPECTED_BYTES))
        return 0

    cdef void weigh(self) noexcept nogil:
        """Multiplies each weight by its idf. From here on, a posting scores weight * f / (f + a + b * length)."""
        cdef Variant* v = &self.variant
        cdef double weight
        cdef uint32_t j
        for j in range(self.term_count):
            weight = self.weights[j] * idf(v, self.documents, self.live[j])
            self.constant += v.floor * weight
            self.weights[j] = max(v.gain * weight, PRESENT)

    cdef bint weigh_phrase(self) noexcept nogil:
        """Weighs a lone phrase by the sum of its words' idfs. Returns False if no live document has one of them."""
        cdef double total = 0
        cdef uint32_t j
        for j in range(self.term_count):
            if self.live[j] == 0:
                return False
            total += idf(&self.variant, self.documents, self.live[j])
        self.constant = self.variant.floor * total
        (<Alternative*>self.tree.layout.alternatives.data).weight = self.variant.gain * total
        return True

    cdef int read_ids(self, Buffer* spill) except -1 nogil:
        """The hits are far apart, so a batch's rows are all asked for before any is read."""
        cdef Slice rows[AT_ONCE]
        cdef SegmentView* segments[AT_ONCE]
        cdef uint32_t numbers[AT_ONCE]
        cdef size_t i, count, rank = self.offset
        while count := min(self.matches - min(rank, self.matches), <size_t>AT_ONCE):
            for i in range(count):
                segments[i] = place_of(self, rank + i, &numbers[i]).segment
                expect_group(&segments[i].ids, numbers[i])
            if self.expects_documents:
                expect_documents(segments, numbers, count)
            for i in range(count):
                find_group(&segments[i].ids, numbers[i], &rows[i])
            for i in range(count):
                find_in_group(numbers[i], &rows[i])
            for i in range(count):
                if rows[i].data == NULL:
                    read_row(&segments[i].ids, numbers[i], &rows[i], spill)
                append_short(&self.ids, rows[i])
                extend(&self.ids, 1)[0] = 0
            rank += count
        return 0

    def hits(self):
        """The ids, each ended by a zero byte, and the bytes of the scores as doubles."""
        cdef size_t rank, count = self.matches - min(self.offset, self.matches)
        cdef bytes scores = PyBytes_FromStringAndSize(NULL, 8 * count)
        cdef double score
        for rank in range(count):
            score = self.constant + score_of((<uint64_t*>self.top.keys.data)[self.offset + rank])
            memcpy(PyBytes_AS_STRING(scores) + 8 * rank, &score, 8)
        return PyBytes_FromStringAndSize(<char*>self.ids.data, self.ids.size), scores

    def places(self):
        """Each hit's segment, by position, and its number there."""
        cdef size_t rank
        cdef uint32_t number
        found = []
        for rank in range(self.offset, self.matches):
            scope = place_of(self, rank, &number)
            found.append((scope - self.scopes, number))
        return found


def unpack_ids(bytes packed not None, decode):
    """The ids that `Query.hits` gave, as text. Those that are not ASCII go through `decode`."""
    cdef const char* at = packed
    cdef const char* end = at + len(packed)
    cdef size_t size
    cdef list ids = []
    while at < end:
        size = 0
        while 0 < <signed char>at[size]:
            size += 1
        if at[size]:
            size = strlen(at)
            id = decode(at[:size])
        else:
            id = PyUnicode_New(size, 127)
            memcpy(PyUnicode_DATA(id), at, size)
        ids.append(id)
        at += size + 1
    return ids


def unpack_scores(bytes packed not None):
    cdef const uint8_t* at = packed
    cdef double score
    cdef size_t i
    cdef list scores = []
    for i in range(len(packed) // 8):
        memcpy(&score, at + 8 * i, 8)
        scores.append(score)
    return scores


cdef int expect_documents(SegmentView** segments, const uint32_t* numbers, size_t count) except -1 nogil:
    """Asks for where some stored documents are, and then for the documents."""
    cdef size_t i
    for i in range(count):
        if segments[i].frames != NULL:
            expect(segments[i].frame_offsets, <uint64_t>numbers[i] * 8, 16)
    for i in range(count):
        if segments[i].frames != NULL:
            expect(segments[i].frames, load64(cell(segments[i].frame_offsets, numbers[i], 8)), 1)
    return 0


cdef inline bytes encode(term):
    """A term as a lexicon's key. Bytes are taken to be one already."""
    return term if type(term) is bytes else (<str?>term).encode("utf-8", "surrogatepass")


cdef inline Scope* place_of(Query query, size_t rank, uint32_t* number) noexcept nogil:
    """A hit's segment, and its number there."""
    cdef uint32_t i, document = document_of((<uint64_t*>query.top.keys.data)[rank])
    cdef Scope* scope = query.scopes
    for i in range(1, query.scope_count):
        scope += document >= query.scopes[i].first
    number[0] = document - scope.first
    return scope
