"""Sets of a window's documents, a bit each. All inline, so there is no module to import."""

from libc.stdint cimport uint32_t, uint64_t

from ..base.bits cimport trailing_zeros
from ..codec.blocks cimport loops
from .window cimport MARK_WORDS, WINDOW

cdef struct Bitmap:
    uint64_t words[MARK_WORDS]


cdef inline bint has(Bitmap* bitmap, uint32_t place) noexcept nogil:
    return bitmap.words[place // 64] >> place % 64 & 1


cdef inline void insert(Bitmap* bitmap, uint32_t place) noexcept nogil:
    bitmap.words[place // 64] |= <uint64_t>1 << place % 64


cdef inline void remove(Bitmap* bitmap, uint32_t place) noexcept nogil:
    bitmap.words[place // 64] &= ~(<uint64_t>1 << place % 64)


cdef inline void fill(Bitmap* bitmap, uint32_t count) noexcept nogil:
    """Makes it the set of the first `count` places."""
    cdef uint32_t i
    for i in range(MARK_WORDS):
        bitmap.words[i] = ~<uint64_t>0 if i < count // 64 else 0
    if count % 64:
        bitmap.words[count // 64] = (<uint64_t>1 << count % 64) - 1


cdef inline uint32_t next_in(Bitmap* bitmap, uint32_t place) noexcept nogil:
    """The first member from `place` on, or WINDOW."""
    cdef uint32_t i = place // 64
    if place >= WINDOW:
        return WINDOW
    cdef uint64_t word = bitmap.words[i] >> place % 64 << place % 64
    while word == 0:
        i += 1
        if i == MARK_WORDS:
            return WINDOW
        word = bitmap.words[i]
    return 64 * i + trailing_zeros(word)


cdef inline void unite(Bitmap* bitmap, Bitmap* other) noexcept nogil:
    cdef uint32_t i
    for i in range(MARK_WORDS):
        bitmap.words[i] |= other.words[i]


cdef inline void intersect(Bitmap* bitmap, Bitmap* other) noexcept nogil:
    cdef uint32_t i
    for i in range(MARK_WORDS):
        bitmap.words[i] &= other.words[i]


cdef inline void subtract(Bitmap* bitmap, Bitmap* other) noexcept nogil:
    cdef uint32_t i
    for i in range(MARK_WORDS):
        bitmap.words[i] &= ~other.words[i]


cdef inline uint32_t size_of(Bitmap* bitmap) noexcept nogil:
    return loops.count_marks(bitmap.words, MARK_WORDS)
