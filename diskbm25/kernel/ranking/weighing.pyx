# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Finds a tree's words in each segment, and weighs its alternatives by their live document frequencies."""

from libc.math cimport INFINITY
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport free

from ..base.buffers cimport Buffer, Slice, compare, grow_zeroed
from ..codec.lexicon cimport Entry, TermCursor, find_term, free_terms, seek_term
from ..codec.postings cimport Cursor
from ..segments.segment cimport Segment
from .query cimport Query, Scope, idf
from .tree cimport Alternative, Layout, Leaf, alternatives_of, leaves_of, words_of

cdef double ABSENT = -1  # the idf of words that no live document has


cdef class Weigher:
    """The working memory of one call to `weigh`."""

    cdef TermCursor finder
    cdef Cursor cursor
    cdef Buffer live  # each word's document frequency

    def __dealloc__(self):
        free_terms(&self.finder)
        free(self.cursor.spill.data)
        free(self.live.data)


def weigh(Query query not None, dict frequencies):
    """Readies a query's tree for searching. Call `Query.rank` first. Without `frequencies`, the segments are counted.
    """
    cdef Weigher self = Weigher()
    cdef Layout* tree = &query.tree.layout
    cdef Slice* words = words_of(tree)
    cdef uint32_t i
    cdef bint counts = frequencies is None
    grow_zeroed(&self.live, tree.word_count * sizeof(uint64_t))
    cdef uint64_t* live = <uint64_t*>self.live.data
    for i in range(0 if counts else tree.word_count):
        live[i] = frequencies[words[i].data[:words[i].size]]
    with nogil:
        grow_zeroed(&tree.entries, <size_t>query.scope_count * tree.word_count * sizeof(Entry))
        for i in range(query.scope_count):
            query.scopes[i].entries = <Entry*>tree.entries.data + <size_t>i * tree.word_count
            look_up(self, tree, &query.scopes[i], live if counts else NULL)
        for i in range(tree.leaf_count):
            weigh_leaf(query, tree, leaves_of(tree) + i, live)


cdef int look_up(Weigher self, Layout* tree, Scope* scope, uint64_t* live) except -1 nogil:
    """The terms of an expansion mostly ascend, so each is sought from where the last one was."""
    cdef Slice* words = words_of(tree)
    cdef size_t i, longest = 0
    cdef bint is_there
    for i in range(tree.word_count):
        if i and words[i].size <= longest and compare(words[i - 1], words[i]) <= 0:
            is_there = seek_term(&self.finder, words[i])
        else:
            longest = 2 * words[i].size + 16
            is_there = find_term(&self.finder, &scope.segment.terms, words[i], longest)
        if is_there:
            scope.entries[i] = self.finder.entry
            if live:
                live[i] += (<Segment>scope.owner).live_postings(&self.finder.entry, &self.cursor)
    return 0


cdef void weigh_leaf(Query query, Layout* tree, Leaf* leaf, uint64_t* live) noexcept nogil:
    """Weighs a leaf's alternatives, and drops those that no live document has.

    None gets a higher idf than the word that was typed or, if the index lacks that, than the commonest of them. So a
    rare misspelling never wins by its rarity.
    """
    cdef Alternative* alternatives = alternatives_of(tree, leaf)
    cdef double least = INFINITY, most = 0, cap = idf_of(query, live + leaf.first_typed, leaf.typed)
    cdef uint32_t i, kept = 0
    for i in range(leaf.alternatives):
        alternatives[i].idf = idf_of(query, live + alternatives[i].first_word, alternatives[i].words)
        if alternatives[i].idf != ABSENT:
            least = min(least, alternatives[i].idf)
            alternatives[kept] = alternatives[i]
            kept += 1
    leaf.alternatives = kept
    for i in range(kept):
        alternatives[i].idf = least if cap == ABSENT else min(alternatives[i].idf, cap)
        alternatives[i].weight = query.variant.gain * (alternatives[i].given * alternatives[i].idf)
        most = max(most, alternatives[i].given * alternatives[i].idf)
    if leaf.scores:
        query.constant += query.variant.floor * most


cdef double idf_of(Query query, uint64_t* live, uint32_t words) noexcept nogil:
    """The idf of a term or a phrase, which is the sum of its words', or ABSENT."""
    cdef double total = 0 if words else ABSENT
    cdef uint32_t j
    for j in range(words):
        if live[j] == 0:
            return ABSENT
        total += idf(&query.variant, query.documents, live[j])
    return total
