# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""The first k matches in the order of some filter values, with at most one from each group.

A match's *place* is a string of bytes that sorts as the match should: its value for each sort key, then its score, then
its number. Matches are appended, and whenever a good many more than k have gathered, all but the first k are dropped.
The last of those is the bar that any later match must pass. That holds for groups too: a group that was dropped comes
back with any later match that passes the bar, and its earlier ones could never have been shown.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc, qsort
from libc.string cimport memcpy, memset

from ..base.bits cimport swap_bytes
from ..base.buffers cimport Buffer, Slice, append, compare, extend, load64, prefix_of, reserve, whole
from ..base.strings cimport Strings
from ..codec.sketches cimport NO_VALUE, RANGES, SEVERAL, code_of
from ..ranking.query cimport Scope
from ..ranking.topk cimport TopK, document_of
from .values cimport Column, RowCollector, column_of, extreme_value

cdef enum:
    SPARE = 4  # So many more matches may gather, so that a small k is not selected again at every match.
    PRESENT = 0  # These start a value's bytes, so that having none sorts last both ways.
    ABSENT = 1

cdef struct SortKey:
    Column column
    bint descends

# A match that is kept. The bytes of its place follow it in memory, and then those of its group.
cdef struct Match:
    size_t place_size, group_size


@cython.final
cdef class Ordering(RowCollector):
    """Collects the first `k` matches by `sort`, with at most one for each value of the column `group_by`.

    `sort` has pairs of a column and whether it descends. The document numbered `left_out` is never a hit.
    """

    cdef tuple owned
    cdef Buffer keys, matches, place, group, bar
    cdef Column group_by
    cdef Strings groups  # numbered as `matches` are; None if there is no grouping
    cdef size_t k
    cdef long long left_out
    cdef uint64_t bar_prefix  # A match whose first value is later than this is dropped at a glance.

    def __cinit__(self, size_t k, tuple sort not None, tuple group_by, long long left_out=-1):
        self.owned, self.k, self.left_out, self.bar_prefix = (sort, group_by), k, left_out, ~<uint64_t>0
        for column, descends in sort:
            (<SortKey*>extend(&self.keys, sizeof(SortKey)))[0] = SortKey(column_of(column), descends)
        self.is_exhaustive = len(sort) > 0
        if group_by is not None:
            self.group_by, self.groups = column_of(group_by), Strings()

    def __dealloc__(self):
        drop_from(self, 0)
        free(self.keys.data)
        free(self.matches.data)
        free(self.place.data)
        free(self.group.data)
        free(self.bar.data)

    cdef int sift(self, Scope* scope, uint32_t* documents, double* scores, uint32_t count) except -1 nogil:
        """Drops the matches whose code for the first key comes after the bar's, or after those of k others here."""
        cdef uint32_t i, kept = 0
        if self.keys.size and scope != self.scope:
            self.enter(scope, &(<SortKey*>self.keys.data).column)
        if self.sketch.stream == NULL or count == 0:
            return count
        cdef uint8_t* codes = self.codes_of(documents, count)
        cdef uint8_t flip = flip_of(<SortKey*>self.keys.data), last = last_wanted(self, codes, count)
        for i in range(count):
            if rank_of_code(codes[i], flip) <= last or codes[i] == SEVERAL:
                documents[kept], scores[kept] = documents[i], scores[i]
                kept += 1
        return kept

    cdef int see(self, Slice row, uint64_t hit) except -1 nogil:
        if (self.keys.size and first_prefix(self, row) > self.bar_prefix) or document_of(hit) == self.left_out:
            return 0
        build_place(self, row, hit)
        if self.bar.size and compare(whole(&self.place), whole(&self.bar)) > 0:
            return 0
        hold(self, row, hit)
        return select(self) if held(self) > (2 * self.k + SPARE if self.bar.size else self.k) else 0

    cdef uint64_t least(self) noexcept nogil:
        """With no sort keys, the bar is a score, and the search can prune by it."""
        return hit_at(whole(&self.bar)) if self.bar.size and not self.keys.size else 0

    cdef int finish(self, TopK* top) except -1 nogil:
        cdef uint64_t hit
        select(self)
        for i in range(held(self)):
            hit = hit_at(place_of(match_at(self, i)))
            append(&top.keys, &hit, 8)
        return held(self)

    def places(self):
        """What merging several indexes' hits needs: each hit's place without its number, and its group or None."""
        found = []
        for i in range(held(self)):
            place, group = place_of(match_at(self, i)), group_of(match_at(self, i))
            is_grouped = group.size and group.data[0] == PRESENT
            found.append((place.data[:place.size - 4], group.data[:group.size] if is_grouped else None))
        return found


cdef inline uint8_t flip_of(SortKey* key) noexcept nogil:
    return 0xFF if key.descends else 0


cdef inline uint8_t rank_of_code(uint8_t code, uint8_t flip) noexcept nogil:
    """A code's rank in the order of the sort. Ranges rank below RANGES, and NO_VALUE and SEVERAL after them."""
    return (code ^ flip) - 1


cdef uint8_t last_wanted(Ordering self, uint8_t* codes, uint32_t count) noexcept nogil:
    """The greatest rank of a code that a hit among these matches could have.

    It is the bar's, if that has a value. Otherwise any k matches rule out those after them, but only without groups,
    since the k might all be of one group.
    """
    cdef uint8_t flip = flip_of(<SortKey*>self.keys.data)
    cdef uint32_t i, ahead = 0
    cdef uint32_t by_rank[256]
    if self.bar.size and self.bar.data[8] == PRESENT:
        i = code_of(&self.sketch, first_value(self))
        return rank_of_code(max(i, <uint32_t>NO_VALUE + 1), flip)
    if self.groups is None and count > self.k:
        memset(by_rank, 0, sizeof(by_rank))
        for i in range(count):
            by_rank[rank_of_code(codes[i], flip)] += 1
        for i in range(RANGES):
            ahead += by_rank[i]
            if ahead > self.k:  # One of them may be the document that is left out.
                return i
    return 0xFF


cdef inline uint64_t first_prefix(Ordering self, Slice row) except? 0 nogil:
    """The first sort value's first eight bytes, as a number. If two matches' differ, their places differ alike."""
    cdef SortKey* key = <SortKey*>self.keys.data
    cdef Slice value
    if not extreme_value(row, &key.column, key.descends, &value):
        return ~<uint64_t>0
    return ~prefix_of(value) if key.descends else prefix_of(value)


cdef int build_place(Ordering self, Slice row, uint64_t hit) except -1 nogil:
    """Builds a match's place in `self.place`. It starts with `first_prefix`, so that the bar's can be read back."""
    cdef SortKey* keys = <SortKey*>self.keys.data
    cdef Slice value
    cdef size_t i
    self.place.size = 0
    if self.keys.size:
        append_ascending(&self.place, first_prefix(self, row))
    for i in range(self.keys.size // sizeof(SortKey)):
        if extreme_value(row, &keys[i].column, keys[i].descends, &value):
            extend(&self.place, 1)[0] = PRESENT
            append_value(&self.place, value, flip_of(&keys[i]))
        else:
            extend(&self.place, 1)[0] = ABSENT
    return append_ascending(&self.place, ~hit)


cdef int append_value(Buffer* out, Slice value, uint8_t flip) except -1 nogil:
    """Appends a value so that what follows it cannot change its order. `flip` inverts the bytes, to descend.

    Two zero bytes end the value, and a zero byte within it is followed by a one, so no value's bytes start another's.
    """
    cdef size_t i
    reserve(out, 2 * value.size + 2)
    for i in range(value.size):
        out.data[out.size], out.data[out.size + 1] = value.data[i] ^ flip, 1 ^ flip
        out.size += 1 + (value.data[i] == 0)
    out.data[out.size] = out.data[out.size + 1] = flip
    out.size += 2
    return 0


cdef Slice first_value(Ordering self) noexcept nogil:
    """Undoes `append_value` for the bar's first value. `place` has room for it, since it once held the whole bar."""
    cdef uint8_t flip = flip_of(<SortKey*>self.keys.data)
    cdef const uint8_t* at = self.bar.data + 9
    self.place.size = 0
    while at[0] != flip or at[1] != flip:
        self.place.data[self.place.size] = at[0] ^ flip
        self.place.size += 1
        at += 1 + (at[0] == flip)
    return whole(&self.place)


cdef inline int append_ascending(Buffer* out, uint64_t number) except -1 nogil:
    number = swap_bytes(number)
    return append(out, &number, 8)


cdef int hold(Ordering self, Slice row, uint64_t hit) except -1 nogil:
    """Keeps the match whose place has just been built, unless its group already has a better one."""
    cdef size_t slot = held(self)
    cdef Match* match
    if self.groups is not None:
        build_group(self, row, hit)
        slot = self.groups.intern(whole(&self.group))
    if slot == held(self):
        (<Match**>extend(&self.matches, sizeof(Match*)))[0] = NULL
    elif compare(whole(&self.place), place_of(match_at(self, slot))) > 0:
        return 0
    match = <Match*>malloc(sizeof(Match) + self.place.size + self.group.size + 8)  # Interning reads past the end.
    if match == NULL:
        raise MemoryError
    match[0] = Match(self.place.size, self.group.size)
    memcpy(match + 1, self.place.data, self.place.size)
    if self.group.size:
        memcpy(<uint8_t*>(match + 1) + self.place.size, self.group.data, self.group.size)
    free(match_at(self, slot))
    (<Match**>self.matches.data)[slot] = match
    return 0


cdef int build_group(Ordering self, Slice row, uint64_t hit) except -1 nogil:
    """Builds a match's group in `self.group`: its least value or, if it has none, a key that is its alone."""
    cdef Slice value
    self.group.size = 0
    if extreme_value(row, &self.group_by, False, &value):
        extend(&self.group, 1)[0] = PRESENT
        return append(&self.group, value.data, value.size)
    extend(&self.group, 1)[0] = ABSENT
    return append(&self.group, &hit, 8)


cdef int select(Ordering self) except -1 nogil:
    """Puts the matches in order, keeps the first k, and sets the bar."""
    cdef Slice last
    if held(self):
        qsort(self.matches.data, held(self), sizeof(Match*), by_place)
    if held(self) >= self.k:
        drop_from(self, self.k)
        last, self.bar.size = place_of(match_at(self, self.k - 1)), 0
        append(&self.bar, last.data, last.size)
        self.bar_prefix = prefix_of(last)
    if self.groups is not None:
        self.groups.clear()
        for i in range(held(self)):
            self.groups.intern(group_of(match_at(self, i)))
    return 0


cdef void drop_from(Ordering self, size_t start) noexcept nogil:
    for i in range(start, held(self)):
        free(match_at(self, i))
    self.matches.size = start * sizeof(Match*)


cdef inline size_t held(Ordering self) noexcept nogil:
    return self.matches.size // sizeof(Match*)


cdef inline Match* match_at(Ordering self, size_t slot) noexcept nogil:
    return (<Match**>self.matches.data)[slot]


cdef inline Slice place_of(Match* match) noexcept nogil:
    return Slice(<uint8_t*>(match + 1), match.place_size)


cdef inline Slice group_of(Match* match) noexcept nogil:
    return Slice(<uint8_t*>(match + 1) + match.place_size, match.group_size)


cdef inline uint64_t hit_at(Slice place) noexcept nogil:
    return ~swap_bytes(load64(place.data + place.size - 8))


cdef int by_place(const void* first, const void* second) noexcept nogil:
    return compare(place_of((<Match**>first)[0]), place_of((<Match**>second)[0]))
