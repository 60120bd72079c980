# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""A query of clauses, laid out for code that runs without the GIL."""

cimport cython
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
        cdef Layout* tree = &self.layout
        cdef double weight
        self.owned, tree.explains = (leaves, shape), explains
        tree.leaf_count = len(leaves)
        tree.reweighs = weights is not indexed_weights and list(weights) != list(indexed_weights)
        for field, scores, alternatives in leaves:
            add_leaf(tree, field, scores, alternatives)
        add_node(tree, shape, True)
        for weight in indexed_weights:
            append(&tree.indexed_weights, &weight, sizeof(double))
        for weight in weights:
            append(&tree.weights, &weight, sizeof(double))

    def __dealloc__(self):
        free(self.layout.nodes.data)
        free(self.layout.leaves.data)
        free(self.layout.alternatives.data)
        free(self.layout.words.data)
        free(self.layout.indexed_weights.data)
        free(self.layout.weights.data)

    def explanation(self):
        """Each leaf's best alternative in the one document that was searched, and its frequency there."""
        cdef Leaf* leaves = leaves_of(&self.layout)
        return [(leaves[i].best, leaves[i].best_frequency) for i in range(self.layout.leaf_count)]


cdef int add_leaf(Layout* tree, int field, bint scores, list alternatives) except -1:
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


cdef int add_node(Layout* tree, shape, bint is_required) except -1:
    cdef size_t place = tree.nodes.size // sizeof(Node)
    cdef Node node = Node(BRANCH, 1, 0, 0, 0, 0, NULL)
    while type(shape) is tuple and (child := only_child(shape)) is not None:
        shape = child
    append(&tree.nodes, &node, sizeof(Node))
    if isinstance(shape, Predicate):
        node.kind, node.predicate = FILTER, <void*>shape
    elif isinstance(shape, int):
        node.kind, node.leaf = LEAF, shape
        if node.leaf >= tree.leaf_count:
            raise IndexError(shape)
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


cdef object only_child(tuple branch):
    """The one node that matches just what the branch does, if there is one."""
    required, excluded, optional, least = branch
    if excluded or len(required) + len(optional) != 1 or least != len(optional):
        return None
    return (required or optional)[0]
