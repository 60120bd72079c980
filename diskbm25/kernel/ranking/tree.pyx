# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""A query of clauses, laid out for code that runs without the GIL."""

cimport cython
from libc.stdint cimport uint32_t
from libc.stdlib cimport free

from ..base.buffers cimport Slice, append, slice_of
from ..segments.predicate cimport Predicate


@cython.final
cdef class Tree:
    """The shape decides what matches, and a match scores the sum of the scoring leaves that it has.

    Each leaf is (field, scores, alternatives), and each alternative (terms, slop, weight). A shape is a leaf's number,
    a Predicate, or (required, excluded, optional, least). The weights are the fields', in the index and in this search.
    """

    def __cinit__(self, list leaves not None, shape, indexed_weights, weights, bint explains=False):
        cdef double weight
        self.owned, self.explains = (leaves, shape), explains
        self.leaf_count, self.reweighs = len(leaves), list(weights) != list(indexed_weights)
        for field, scores, alternatives in leaves:
            add_leaf(self, field, scores, alternatives)
        add_node(self, shape, True)
        for weight in indexed_weights:
            append(&self.indexed_weights, &weight, sizeof(double))
        for weight in weights:
            append(&self.weights, &weight, sizeof(double))

    def __dealloc__(self):
        free(self.nodes.data)
        free(self.leaves.data)
        free(self.alternatives.data)
        free(self.words.data)
        free(self.indexed_weights.data)
        free(self.weights.data)

    def explanation(self):
        """Each leaf's best alternative in the one document that was searched, and its frequency there."""
        cdef uint32_t i
        return [(leaves_of(self)[i].best, leaves_of(self)[i].best_frequency) for i in range(self.leaf_count)]


cdef int add_leaf(Tree tree, int field, bint scores, list alternatives) except -1:
    cdef Leaf leaf = Leaf(tree.alternatives.size // sizeof(Alternative), len(alternatives), field, scores, 0, 0, -1, 0)
    cdef Alternative alternative
    cdef Slice word
    append(&tree.leaves, &leaf, sizeof(Leaf))
    for terms, slop, weight in alternatives:
        alternative = Alternative(tree.words.size // sizeof(Slice), len(terms), slop, weight)
        append(&tree.alternatives, &alternative, sizeof(Alternative))
        tree.longest_phrase = max(tree.longest_phrase, alternative.words)
        for term in <tuple?>terms:
            word = slice_of(term)
            append(&tree.words, &word, sizeof(Slice))
    return 0


cdef int add_node(Tree tree, shape, bint is_required) except -1:
    cdef size_t place = tree.nodes.size // sizeof(Node)
    cdef Node node = Node(BRANCH, 1, 0, 0, 0, 0, NULL)
    append(&tree.nodes, &node, sizeof(Node))
    if isinstance(shape, Predicate):
        node.kind, node.predicate = FILTER, <void*>shape
    elif isinstance(shape, int):
        node.kind, node.leaf = LEAF, range(tree.leaf_count)[shape]
        leaves_of(tree)[node.leaf].is_required = is_required
    else:
        required, excluded, optional, node.least = shape
        node.required, node.excluded = len(required), len(excluded)
        for child in required:
            add_node(tree, child, is_required)
        for child in excluded:
            add_node(tree, child, False)
        for child in optional:
            add_node(tree, child, is_required and node.least >= len(optional))
        node.size = tree.nodes.size // sizeof(Node) - place
    (<Node*>tree.nodes.data)[place] = node
    return 0
