cimport cython
from libc.stdint cimport uint32_t

from ..base.buffers cimport Buffer, Slice

# A term, or a phrase.
cdef struct Alternative:
    uint32_t first_word, words
    uint32_t slop
    uint32_t number  # its place among those that its leaf was given, of which weighing drops some
    float weight  # Once it is weighed, it scores weight * f / (f + a + b * length).
    double given, idf  # The weight is made of the query's own weight for it and its idf.

# A clause that scores its best alternative in a document.
cdef struct Leaf:
    uint32_t first_alternative, alternatives
    uint32_t first_typed, typed  # These are the words as typed. No alternative gets a higher idf than theirs.
    int field  # the only one that counts, or -1
    bint scores  # It adds to a match's score, which a leaf under a Not does not.
    bint is_required  # Every match has it.
    # The best alternative that was seen, if the tree is being explained.
    uint32_t best
    float best_score, best_frequency

cdef enum Kind:
    LEAF, FILTER, BRANCH

# A branch's descendants follow it: its required children, then its excluded ones, and then its optional ones.
cdef struct Node:
    Kind kind
    uint32_t size  # in nodes, with its descendants
    uint32_t required, excluded
    uint32_t least  # A match needs so many of its optional children.
    uint32_t leaf
    void* predicate

# What code without the GIL needs of a tree.
cdef struct Layout:
    Buffer nodes, leaves, alternatives, words
    Buffer entries  # each word's in each segment, which the query's scopes point into
    uint32_t leaf_count, word_count, longest_phrase
    Buffer indexed_weights, weights  # of the fields, as doubles
    bint reweighs  # The search's weights are not the index's.
    bint explains


@cython.final
cdef class Tree:
    cdef Layout layout
    cdef object owned


cdef inline Leaf* leaves_of(Layout* tree) noexcept nogil:
    return <Leaf*>tree.leaves.data


cdef inline Alternative* alternatives_of(Layout* tree, Leaf* leaf) noexcept nogil:
    return <Alternative*>tree.alternatives.data + leaf.first_alternative


cdef inline Slice* words_of(Layout* tree) noexcept nogil:
    return <Slice*>tree.words.data


cdef inline bint is_lone_phrase(Layout* tree) noexcept nogil:
    cdef Alternative* first = <Alternative*>tree.alternatives.data
    cdef bint is_lone = (<Node*>tree.nodes.data).kind == LEAF and tree.leaf_count == 1
    return is_lone and leaves_of(tree).alternatives == 1 and 1 < tree.word_count == first.words
