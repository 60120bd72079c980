# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Numbers distinct byte strings in order of arrival: an open-addressing table over an arena."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcmp, memmove

from .bits cimport folded_product, prefetch
from .buffers cimport Slice, append, extend, load64, prefer_huge_pages, prefix_of, reserve
from .sorting cimport arrange

import os

# Secret, so that no text can be written to collide. Nothing stored depends on it.
cdef uint64_t seed = int.from_bytes(os.urandom(8), "little")


@cython.final
cdef class Strings:
    def __cinit__(self):
        cdef uint64_t start = 0
        append(&self.ends, &start, 8)
        reserve(&self.arena, 0)
        rehash(self, 6)

    def __dealloc__(self):
        free(self.arena.data)
        free(self.ends.data)
        free(self.order.data)
        free(self.slots)

    cdef Slice at(self, uint32_t number) noexcept nogil:
        cdef uint64_t* ends = <uint64_t*>self.ends.data + number
        return Slice(self.arena.data + ends[0], ends[1] - ends[0])

    cdef int intern(self, Slice string) except -1 nogil:
        return number_of(self, string, hash_of(string))

    cdef int intern_all(self, Slice* strings, size_t count, uint32_t* numbers) except -1 nogil:
        """The table is larger than the CPU's cache, so every slot is asked for before any is read."""
        cdef uint64_t hashes[AT_ONCE]
        cdef size_t i
        for i in range(count):
            hashes[i] = hash_of(strings[i])
            prefetch(&self.slots[hashes[i] & ((<size_t>1 << self.bits) - 1)])
        for i in range(count):
            numbers[i] = number_of(self, strings[i], hashes[i])
        return 0

    cdef int clear(self) except -1 nogil:
        self.count, self.arena.size, self.ends.size = 0, 0, 8
        return rehash(self, self.bits)

    cdef uint32_t* sort(self) except NULL nogil:
        """The numbers, in their strings' order. Nothing can be interned afterwards."""
        cdef uint32_t i
        cdef uint64_t* keys
        free(self.slots)
        self.slots = NULL
        keys = <uint64_t*>extend(&self.order, 8 * <size_t>self.count)
        for i in range(self.count):
            keys[i] = i
        sort_from(self, keys, self.count, 0)
        for i in range(self.count):
            memmove(self.order.data + 4 * <size_t>i, &keys[i], 4)
        return <uint32_t*>self.order.data

    cdef size_t memory(self) noexcept nogil:
        return self.arena.size + self.ends.size + (sizeof(Slot) << self.bits)


cdef inline int number_of(Strings strings, Slice string, size_t place) except -1 nogil:
    cdef uint64_t head = head_of(string), end
    cdef size_t mask = (<size_t>1 << strings.bits) - 1
    cdef Slot* slot = &strings.slots[place & mask]
    while slot.number:
        if slot.head == head and slot.size == string.size:
            if string.size <= 8 or memcmp(strings.at(slot.number - 1).data, string.data, string.size) == 0:
                return slot.number - 1
        place += 1
        slot = &strings.slots[place & mask]
    append(&strings.arena, string.data, string.size)
    end = strings.arena.size
    append(&strings.ends, &end, 8)
    strings.count += 1
    slot[0] = Slot(head, string.size, strings.count)
    if strings.count > mask - mask // 3:
        rehash(strings, strings.bits + 1)
    return strings.count - 1


cdef inline uint64_t head_of(Slice string) noexcept nogil:
    """The string has eight readable bytes past its end."""
    cdef size_t half = 4 * min(string.size, 8)  # one shift of 64 would be undefined
    return load64(string.data) & ((<uint64_t>1 << half << half) - 1)


cdef inline uint64_t mix(uint64_t word) noexcept nogil:
    return folded_product(word, 0x9E3779B97F4A7C15ULL)


cdef inline uint64_t hash_of(Slice string) noexcept nogil:
    cdef uint64_t state = mix(head_of(string) ^ seed) + string.size
    cdef size_t done = 8
    while done < string.size:
        state = mix(state ^ head_of(Slice(string.data + done, string.size - done)))
        done += 8
    return mix(state)


cdef int rehash(Strings strings, uint32_t bits) except -1 nogil:
    cdef size_t place, mask = (<size_t>1 << bits) - 1
    cdef uint32_t number
    cdef Slice string
    free(strings.slots)
    strings.slots = <Slot*>calloc(mask + 1, sizeof(Slot))
    if strings.slots == NULL:
        raise MemoryError
    prefer_huge_pages(strings.slots, sizeof(Slot) << bits)
    strings.bits = bits
    for number in range(strings.count):
        string = strings.at(number)
        place = hash_of(string)
        while strings.slots[place & mask].number:
            place += 1
        strings.slots[place & mask] = Slot(head_of(string), string.size, number + 1)
    return 0


cdef void sort_from(Strings strings, uint64_t* keys, size_t count, size_t depth) noexcept nogil:
    """Sort the numbers in the keys' low halves by their strings, which agree up to `depth`, three bytes at a time.

    The loop goes on with the largest group, so each call has at most half of its caller's keys and the stack is short.
    """
    cdef size_t i, start, end, largest_start, largest_count
    cdef Slice string
    cdef uint64_t digit
    while count > 1:
        for i in range(count):
            string = strings.at(<uint32_t>keys[i])
            string = Slice(string.data + depth, string.size - depth)
            digit = prefix_of(string) >> 40 << 8 | min(string.size, 4)  # so a string comes before those it starts
            keys[i] = ~digit << 32 | <uint32_t>keys[i]
        arrange(keys, count, 0, count)
        depth += 3
        start = largest_start = largest_count = 0
        for end in range(1, count + 1):
            if end < count and keys[end] >> 32 == keys[start] >> 32:
                continue
            if end - start > largest_count:
                sort_from(strings, keys + largest_start, largest_count, depth)
                largest_start, largest_count = start, end - start
            else:
                sort_from(strings, keys + start, end - start, depth)
            start = end
        keys, count = keys + largest_start, largest_count
