# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""A query of clauses, laid out for code that runs without the GIL."""

cimport cython
from libc.stdlib cimport free

from ..base.buffers cimport Slice, append, slice_of
from ..segments.predicate cimport Predicate


@cython.final
cdef class Tree:
    """The shape decides what matches, and a match scores the sum of the scoring leaves that it has.

    Each leaf is the arguments of `add_leaf`. A shape is a leaf's number, a Predicate, or (required, excluded, optional,
    least). The weights are the fields', in the index and in this search.
    """

    def __cinit__(self, list leaves not None, shape, indexed_weights, weights, bint explains=False):
        cdef Layout* tree = &self.layout
        cdef double weight
        self.owned, tree.explains = (leaves, shape), explains
        tree.reweighs = weights is not indexed_weights and list(weights) != list(indexed_weights)
        for leaf in leaves:
            add_leaf(self, *leaf)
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
        free(self.layout.entries.data)
        free(self.layout.indexed_weights.data)
        free(self.layout.weights.data)

    def idfs(self, uint32_t number):
        """For each alternative of a weighed leaf that the index has, gives its number as it was given, and its idf."""
        if number >= self.layout.leaf_count:
            raise IndexError(number)
        cdef Leaf* leaf = leaves_of(&self.layout) + number
        cdef Alternative* alternatives = alternatives_of(&self.layout, leaf)
        return [(alternatives[i].number, alternatives[i].idf) for i in range(leaf.alternatives)]

    def explanation(self):
        """Each leaf's best alternative in the one document that was searched, and its frequency there."""
        cdef Leaf* leaves = leaves_of(&self.layout)
        return [(leaves[i].best, leaves[i].best_frequency) for i in range(self.layout.leaf_count)]


def add_leaf(
    Tree self, int field, bint scores, list alternatives not None, double boost=1, tuple typed=(), tuple lead=(),
    dict found=None,
):
    """Adds a leaf. Each alternative is (terms, slop, weight).

    `found` maps the terms of a prefix or a typo to their weights. Each is one more alternative, after the terms of
    `lead`. `typed` are the terms whose idf caps the alternatives'.
    """
    cdef Layout* tree = &self.layout
    cdef Leaf leaf = Leaf(tree.alternatives.size // sizeof(Alternative), 0, 0, len(typed), field, scores, 0, 0, -1, 0)
    cdef uint32_t first
    cdef double weight
    leaf.first_typed = tree.word_count
    if not alternatives or typed != alternatives[0][0]:
        add_words(tree, typed)
    for terms, slop, weight in alternatives:
        first = tree.word_count
        add_words(tree, terms)
        add_alternative(tree, &leaf, first, slop, boost * weight)
    if found is not None:
        for term, weight in found.items():
            first = tree.word_count
            add_words(tree, lead)
            add_word(tree, term)
            add_alternative(tree, &leaf, first, 0, boost * weight)
    append(&tree.leaves, &leaf, sizeof(Leaf))
    tree.leaf_count += 1


cdef inline int add_alternative(Layout* tree, Leaf* leaf, uint32_t first, uint32_t slop, double weight) except -1:
    """Adds an alternative that has the tree's words from `first` on."""
    cdef Alternative alternative = Alternative(first, tree.word_count - first, slop, leaf.alternatives, 0, weight, 0)
    leaf.alternatives += 1
    tree.longest_phrase = max(tree.longest_phrase, alternative.words)
    return append(&tree.alternatives, &alternative, sizeof(Alternative))


cdef inline int add_words(Layout* tree, tuple terms) except -1:
    for term in terms:
        add_word(tree, term)
    return 0


cdef inline int add_word(Layout* tree, term) except -1:
    cdef Slice word = slice_of(<bytes?>term)
    tree.word_count += 1
    return append(&tree.words, &word, sizeof(Slice))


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
