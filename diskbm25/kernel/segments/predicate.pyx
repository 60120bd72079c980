# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Tests a document's filter values, which are encoded so that they sort as bytes."""

cimport cython
from libc.stdlib cimport free

from ..base.buffers cimport Slice, append, edges_passed, slice_of, take_sized, take_varint


@cython.final
cdef class Predicate:
    """A tree of ("all" | "any" | "none", children) over leaves (key, edges).

    A leaf's ascending edges open and close ranges in turn, each taking in its start and not its end.
    It holds if any of the key's values is in one of them.
    """

    def __cinit__(self, tuple tree not None):
        self.tree = tree
        flatten(self, tree)

    def __dealloc__(self):
        free(self.nodes.data)
        free(self.edges.data)

    cdef bint accepts(self, Slice row) except -1 nogil:
        return holds(<Node*>self.nodes.data, <Slice*>self.edges.data, row)


cdef int flatten(Predicate predicate, tuple tree) except -1:
    cdef size_t place = predicate.nodes.size // sizeof(Node)
    cdef Node node = Node(WITHIN, 1, 0, predicate.edges.size // sizeof(Slice), 0)
    cdef Slice edge
    head, parts = tree
    append(&predicate.nodes, &node, sizeof(Node))
    if isinstance(head, str):
        node.kind = {"all": ALL_OF, "any": ANY_OF, "none": NONE_OF}[head]
        for child in parts:
            flatten(predicate, child)
        node.size = predicate.nodes.size // sizeof(Node) - place
    else:
        node.key, node.edges = head, len(parts)
        for part in parts:
            edge = slice_of(part)
            append(&predicate.edges, &edge, sizeof(Slice))
    (<Node*>predicate.nodes.data)[place] = node
    return 0


cdef bint holds(Node* node, Slice* edges, Slice row) except -1 nogil:
    """Whether a row satisfies a node. A value is within a range if it has passed an odd number of edges."""
    cdef Node* child = node + 1
    cdef Slice value
    cdef bint decisive = node.kind != ALL_OF
    if node.kind == WITHIN:
        while row.size:
            key = take_varint(&row)
            take_sized(&row, &value)
            if key == node.key and edges_passed(edges + node.first_edge, node.edges, value) % 2:
                return True
        return False
    while child < node + node.size:
        if holds(child, edges, row) == decisive:
            return node.kind == ANY_OF
        child += child.size
    return node.kind != ANY_OF
