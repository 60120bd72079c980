"""A cursor that reads a lexicon's keys and steps over their entries, for a walk that seeks often and keeps little.

All inline, so there is no module to import.
"""

from libc.stdint cimport int64_t, uint64_t

from ..base.bits cimport prefetch
from ..base.buffers cimport Buffer, Slice, append_short, compare, corrupt, load64, prefix_of, take, take_varint
from ..base.streams cimport cell, view
from .lexicon cimport Lexicon, ranks_of

cdef enum:
    INDEX_ENTRY = 16  # as a lexicon writes them
    LONG_SHARE = 15

# Its owner zeroes it at first, and frees its buffers.
cdef struct Skimmer:
    Lexicon* lexicon  # one that has positions
    uint64_t next_group, groups
    Slice rest  # of the current group
    Buffer key, spill, spare


cdef inline void start_skimming(Skimmer* self, Lexicon* lexicon) noexcept nogil:
    self.lexicon, self.groups = lexicon, lexicon.index.size // INDEX_ENTRY
    self.next_group = self.rest.size = self.key.size = 0


cdef inline bint skim_to(Skimmer* self, Slice target) except -1 nogil:
    """Moves on to the next key that is not below `target`, which is a buffer's. Returns False at the end.

    The last key is not above the target. A key needs a comparison only if it shares with the one before it just what
    that one shares with the target.
    """
    cdef uint64_t group = group_for(self, target)
    cdef size_t shared, more, matched = common_size(Slice(self.key.data, self.key.size), target)
    cdef Slice suffix, rest = self.rest
    if group > self.next_group:
        self.next_group, rest.size = group - 1, 0
    while True:
        if rest.size == 0:
            if self.next_group == self.groups:
                return False
            open_group(self.lexicon, self.next_group, &self.rest, &self.spill)
            self.next_group, rest, matched = self.next_group + 1, self.rest, 0
        shared = take_key(&rest, &suffix)
        pass_entry(&rest)
        if shared < matched:
            break
        if shared == matched:
            more = common_size(suffix, Slice(target.data + matched, target.size - matched))
            matched += more
            if matched == target.size or (more < suffix.size and suffix.data[more] > target.data[matched]):
                break
    self.rest, self.key.size = rest, 0
    append_short(&self.key, Slice(target.data, shared))
    append_short(&self.key, suffix)
    return True


cdef inline int64_t group_for(Skimmer* self, Slice target) except -1 nogil:
    """The first group ahead that starts above `target`. It is mostly near, so the steps start short and double."""
    cdef uint64_t middle, low = self.next_group, high = self.groups, step = 1, wanted = prefix_of(target)
    while low < high:
        middle = min(low + step - 1, (low + high) // 2)
        if starts_above(self, middle, target, wanted):
            high = middle
        else:
            low, step = middle + 1, 2 * step
    return low


cdef inline bint starts_above(Skimmer* self, uint64_t group, Slice target, uint64_t wanted) except -1 nogil:
    cdef uint64_t prefix = load64(cell(self.lexicon.index, group, INDEX_ENTRY))
    cdef Slice rest, first
    if prefix != wanted:
        return prefix > wanted
    open_group(self.lexicon, group, &rest, &self.spare)
    take_key(&rest, &first)
    return compare(first, target) > 0


cdef inline int open_group(Lexicon* lexicon, uint64_t group, Slice* rest, Buffer* spill) except -1 nogil:
    cdef uint64_t start = load64(cell(lexicon.index, group, INDEX_ENTRY) + 8), end = lexicon.data.size
    cdef size_t line
    if group + 1 < lexicon.index.size // INDEX_ENTRY:
        end = load64(cell(lexicon.index, group + 1, INDEX_ENTRY) + 8)
    rest[0] = Slice(view(lexicon.data, start, end - start, spill), end - start)
    for line in range(1, 5):
        prefetch(rest.data + 64 * line)
    for _ in range(3):  # These say where the group's lists start.
        take_number(rest)
    return 0


cdef inline int64_t take_key(Slice* rest, Slice* suffix) except -1 nogil:
    """Returns how much the key shares with the one before."""
    cdef size_t head = take_number(rest), shared = head & 15
    if shared == LONG_SHARE:
        shared += take_number(rest)
    suffix[0] = Slice(take(rest, head >> 4), head >> 4)
    return shared


cdef inline int pass_entry(Slice* rest) except -1 nogil:
    cdef uint64_t head = take_number(rest)
    if head and not head & 1:
        take_number(rest)
        take_number(rest)
        take(rest, 2 * ranks_of(head >> 1))
    take_number(rest)
    return 0


cdef inline int64_t take_number(Slice* rest) except -1 nogil:
    """As `take_varint`, but small enough to stay inline, and so to leave `rest` in registers."""
    cdef Slice copy
    cdef int64_t number
    if rest.size and rest.data[0] < 128:
        rest[0] = Slice(rest.data + 1, rest.size - 1)
        return rest.data[-1]
    copy = rest[0]
    number = take_varint(&copy)
    rest[0] = copy
    return number


cdef inline size_t common_size(Slice left, Slice right) noexcept nogil:
    cdef size_t size = 0
    while size < min(left.size, right.size) and left.data[size] == right.data[size]:
        size += 1
    return size
