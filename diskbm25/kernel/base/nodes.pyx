# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""The nodes on one branch or leaf page of LMDB's, read without trusting any of its bytes."""

cimport cython
from cpython.exc cimport PyErr_SetFromErrno
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy

from .buffers cimport Slice, compare, corrupt

cdef extern from "system.h":
    int64_t read_file_at(int descriptor, void* data, size_t size, uint64_t offset)

cdef enum:
    BRANCH = 1  # a page's flags
    LEAF = 2
    OVERFLOWS = 1  # a node's flags
    NAMES_A_DATABASE = 2

cdef packed struct Head:
    uint64_t number
    uint16_t unused, flags, offsets_end, nodes_start

cdef packed struct Node:
    # In a leaf, `low` and `high` are the value's size. In a branch, they and `flags` are the child's number.
    uint16_t low, high, flags, key_size


@cython.final
cdef class Nodes:
    """Raises CorruptIndex unless `page` is a well-formed page of this number and kind.

    `numeric` keys are the free list's: they are 64-bit numbers, and sort as such.
    """

    cdef bytes page
    cdef const uint8_t* data
    cdef Py_ssize_t count, first_keyed
    cdef bint numeric
    cdef readonly bint is_leaf

    def __cinit__(self, bytes page not None, uint64_t number, bint is_leaf, bint numeric):
        cdef Head head
        cdef size_t size = len(page), filled = 0
        cdef Py_ssize_t i
        self.page, self.data, self.is_leaf, self.numeric = page, page, is_leaf, numeric
        self.first_keyed = 0 if is_leaf else 1  # LMDB ignores a branch's first key
        if size < sizeof(Head):
            corrupt("is cut short")
        memcpy(&head, self.data, sizeof(Head))
        if head.number != number or head.flags != (LEAF if is_leaf else BRANCH):
            corrupt("is not the page that the tree says")
        if not sizeof(Head) < head.offsets_end <= head.nodes_start <= size or head.offsets_end % 2:
            corrupt("has impossible bounds")
        self.count = (head.offsets_end - sizeof(Head)) // 2
        if self.count < 2 and not (is_leaf or numeric):  # LMDB asserts this
            corrupt("has only one child")
        for i in range(self.count):
            filled += self.checked_size(i, head.nodes_start, size)
            if i > self.first_keyed and self.order(self.key_at(i - 1), self.key_at(i)) >= 0:
                corrupt("has keys out of order")
        if head.nodes_start + filled != size:  # LMDB leaves no gaps, so this shows a lost or resized node
            corrupt("is not filled by its nodes")

    def __len__(self):
        return self.count

    def key(self, Py_ssize_t position):
        cdef Slice key = self.key_at(self.checked(position))
        return key.data[:key.size]

    def child(self, Py_ssize_t position):
        cdef Node node = self.node_at(self.checked(position))
        return node.low | <uint64_t>node.high << 16 | <uint64_t>node.flags << 32

    def entry(self, Py_ssize_t position):
        """A leaf's key, flags and size of value, then either the value or the number of its first overflow page."""
        cdef Node node = self.node_at(self.checked(position))
        cdef Slice key = self.key_at(position)
        cdef size_t size = value_size(node)
        cdef uint64_t overflow
        if not self.is_leaf:
            raise TypeError("a branch has no entries")
        if not node.flags & OVERFLOWS:
            return key.data[:key.size], node.flags, size, key.data[key.size:key.size + size]
        memcpy(&overflow, key.data + key.size, 8)
        return key.data[:key.size], node.flags, size, overflow

    def position(self, bytes key not None):
        """In a leaf, that of the first key from this one on. In a branch, that of the child that covers it."""
        cdef Slice wanted = self.as_key(key)
        cdef Py_ssize_t middle, low = self.first_keyed, high = self.count
        while low < high:
            middle = (low + high) // 2
            if self.order(self.key_at(middle), wanted) < self.first_keyed:  # a branch passes an equal key too
                low = middle + 1
            else:
                high = middle
        return low - self.first_keyed

    def require_between(self, bytes low, bytes high):
        """Its keys must be at least `low`, and less than `high`. None is no bound."""
        if self.count > self.first_keyed and (
            (low is not None and self.order(self.key_at(self.first_keyed), self.as_key(low)) < 0)
            or (high is not None and self.order(self.key_at(self.count - 1), self.as_key(high)) >= 0)
        ):
            corrupt("has keys that belong on another page")

    cdef size_t checked_size(self, Py_ssize_t position, size_t start, size_t end) except 0:
        cdef size_t offset = self.offset_of(position), size
        if offset % 2 or not start <= offset <= end - sizeof(Node):
            corrupt("has a node out of place")
        cdef Node node = self.node_at(position)
        size = sizeof(Node) + node.key_size
        if self.is_leaf:
            if node.flags > NAMES_A_DATABASE:
                corrupt("has a node of an unknown kind")
            size += 8 if node.flags == OVERFLOWS else value_size(node)
        if offset + size > end or (self.numeric and position >= self.first_keyed and node.key_size != 8):
            corrupt("has a node of an impossible size")
        return size + size % 2

    cdef Py_ssize_t checked(self, Py_ssize_t position) except -1:
        if not 0 <= position < self.count:
            raise IndexError(position)
        return position

    cdef Slice as_key(self, bytes key) except *:
        if self.numeric and len(key) != 8:
            raise ValueError("a numeric key has 8 bytes")
        return Slice(key, len(key))

    cdef size_t offset_of(self, Py_ssize_t position) noexcept:
        cdef uint16_t offset
        memcpy(&offset, self.data + sizeof(Head) + 2 * position, 2)
        return offset

    cdef Node node_at(self, Py_ssize_t position) noexcept:
        cdef Node node
        memcpy(&node, self.data + self.offset_of(position), sizeof(Node))
        return node

    cdef Slice key_at(self, Py_ssize_t position) noexcept:
        return Slice(self.data + self.offset_of(position) + sizeof(Node), self.node_at(position).key_size)

    cdef int order(self, Slice left, Slice right) noexcept:
        cdef uint64_t first, second
        if not self.numeric:
            return compare(left, right)
        memcpy(&first, left.data, 8)
        memcpy(&second, right.data, 8)
        return (first > second) - (first < second)


cdef inline size_t value_size(Node node) noexcept:
    return node.low | <size_t>node.high << 16


def read_now(int descriptor, size_t size, uint64_t offset):
    """Like `os.pread`, but it keeps the GIL, so the bytes are still fresh when the caller's next line runs."""
    cdef bytearray data = bytearray(size)
    cdef Py_ssize_t got = read_file_at(descriptor, <char*>data, size, offset)
    if got < 0:
        PyErr_SetFromErrno(OSError)
    return bytes(data[:got])
