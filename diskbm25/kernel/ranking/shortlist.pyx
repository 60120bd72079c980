# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Lists the few documents that might pass a narrow filter, from the posting lists of its values.

Testing the best-scoring documents one by one is cheapest unless nearly all of them fail.
"""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdlib cimport free

from ..base.buffers cimport Slice, append, compare, load32, whole
from ..base.sorting cimport arrange
from ..codec.lexicon cimport GROUP, find_term, free_terms, next_term
from ..codec.postings cimport END, load_documents, next_block, open_list
from ..segments.predicate cimport ALL_OF, ANY_OF, WITHIN, Node, Predicate, append_filter_term
from ..segments.segment cimport SegmentView

cdef enum:
    # So many ranges are always worth seeking, however small the segment is.
    FEW_RANGES = 64


@cython.final
cdef class Shortlist:
    """The working memory for listing one filter's documents in one segment."""

    def __dealloc__(self):
        free_terms(&self.term)
        free(self.cursor.spill.data)
        free(self.start.data)
        free(self.end.data)
        free(self.keys.data)

    cdef bint build(self, Predicate where, SegmentView* segment, uint64_t most) except -1 nogil:
        """Lists in `documents` all that pass the filter, and perhaps others. Returns False if that takes over `most`.
        """
        cdef Node* root = <Node*>where.nodes.data
        self.segment, self.edges, self.keys.size = segment, <Slice*>where.edges.data, 0
        if where.edges.size // (2 * sizeof(Slice)) > max(segment.documents, <uint32_t>FEW_RANGES):
            return False  # Testing every document costs less than seeking every range.
        if cover(self, root, most, False) > most:
            return False
        cover(self, root, most, True)
        sort_documents(self)
        return True


cdef int64_t cover(Shortlist self, Node* node, uint64_t most, bint listing) except -1 nogil:
    """Count the postings of lists that between them have all that satisfies a node. Gives up past `most`."""
    cdef Node* child = node + 1
    cdef Node* narrowest = NULL
    cdef uint64_t size, total = 0
    cdef uint32_t edge
    if node.kind == WITHIN:
        for edge in range(0, node.edges, 2):
            if total <= most:
                total += cover_range(self, node, edge, most - total, listing)
    elif node.kind == ANY_OF:
        while child < node + node.size and total <= most:
            total += cover(self, child, most - total, listing)
            child += child.size
    else:
        total = most + 1
        while child < node + node.size and node.kind == ALL_OF and total:
            size = cover(self, child, total - 1, False)
            if size < total:
                narrowest, total = child, size
            child += child.size
        if listing and narrowest != NULL:
            cover(self, narrowest, total, True)
    return total


cdef int64_t cover_range(Shortlist self, Node* node, uint32_t edge, uint64_t most, bint listing) except -1 nogil:
    cdef Slice* edges = self.edges + node.first_edge + edge
    cdef uint64_t total = 0, last_group
    self.start.size = self.end.size = 0
    append_filter_term(&self.start, node.key, edges[0])
    if edge + 1 < node.edges:
        append_filter_term(&self.end, node.key, edges[1])
    else:
        append_filter_term(&self.end, node.key + 1, Slice(NULL, 0))
    last_group = group_of(self, whole(&self.end))
    # Each value has a posting, so these are too many.
    if last_group > group_of(self, whole(&self.start)) + most // GROUP + 2:
        return most + 1
    while self.term.valid and total <= most and compare(whole(&self.term.term), whole(&self.end)) < 0:
        total += self.term.entry.count
        if listing:
            list_documents(self)
        next_term(&self.term)
    return total


cdef int64_t group_of(Shortlist self, Slice term) except -1 nogil:
    find_term(&self.term, &self.segment.terms, term, self.end.size)
    return self.term.next_group


cdef int list_documents(Shortlist self) except -1 nogil:
    """Appends the current term's documents as sort keys.

    Each is inverted, since the sort puts the greatest first, and has its ordinal below it, to make the keys distinct.
    """
    cdef uint64_t key
    cdef uint32_t i
    open_list(&self.cursor, &self.segment.lists, &self.term.entry)
    while self.cursor.base != END:
        load_documents(&self.cursor)
        for i in range(self.cursor.count):
            key = <uint64_t>(~self.cursor.documents[i]) << 32 | self.keys.size // 8
            append(&self.keys, &key, 8)
        next_block(&self.cursor)
    return 0


cdef void sort_documents(Shortlist self) noexcept nogil:
    """Sorts the keys unless they are in order, and writes the distinct documents over them."""
    cdef uint64_t* keys = <uint64_t*>self.keys.data
    cdef size_t i, count = self.keys.size // 8
    cdef uint32_t document, last = END
    for i in range(1, count):
        if keys[i] > keys[i - 1]:
            arrange(keys, count, 0, count)
            break
    self.documents, self.count = <uint32_t*>self.keys.data, 0
    for i in range(count):
        document = ~load32(self.keys.data + 8 * i + 4)
        self.documents[self.count] = document
        self.count += document != last
        last = document
