# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""A cursor over one posting list. It moves forward a block at a time, and decodes only on request.

Once `load_documents` has returned, the block's documents ascend and are all in the segment, whatever
the bytes were. Callers index arrays with them unchecked.
"""

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from ..base.buffers cimport corrupt
from ..base.streams cimport cell, view
from .blocks cimport BLOCK, loops, packed_at, packed_size, rank_of
from .lexicon cimport Entry


cdef int open_list(Cursor* cursor, Lists* lists, Entry* entry) except -1 nogil:
    """Puts the cursor on a list's first block. The cursor must be zeroed or used before; its owner frees `spill`."""
    cursor.lists = lists
    cursor.offset = entry.offset
    cursor.next_skip = entry.skip
    cursor.base = entry.first
    cursor.has_documents = cursor.has_frequencies = False
    cursor.at = cursor.remaining = cursor.skips_in_page = 0
    if entry.count == 0:
        return next_block(cursor)
    if entry.first >= lists.documents or entry.count > lists.documents:
        corrupt("a posting list lies outside its segment")
    if entry.count > lists.block:
        cursor.remaining = entry.count
        return read_skip(cursor)
    cursor.count = entry.count
    cursor.block = Skip(END, entry.ranked[0], entry.gap_bits, entry.frequency_bits)
    cursor.block.last = unpack(cursor)
    return 0


cdef inline int read_skip(Cursor* cursor) except -1 nogil:
    cdef Pages* skips = cursor.lists.skips
    cdef uint64_t offset
    if cursor.skips_in_page == 0:
        cursor.skips = cell(skips, cursor.next_skip, sizeof(Skip))
        offset = cursor.next_skip * sizeof(Skip)
        cursor.skips_in_page = min(skips.page_size - offset % skips.page_size, skips.size - offset) // sizeof(Skip)
    memcpy(&cursor.block, cursor.skips, sizeof(Skip))
    cursor.skips += sizeof(Skip)
    cursor.skips_in_page -= 1
    cursor.next_skip += 1
    cursor.count = min(cursor.remaining, cursor.lists.block)
    cursor.remaining -= cursor.count
    if not cursor.base <= cursor.block.last < cursor.lists.documents:
        corrupt("a list's blocks are out of order")
    return 0


cdef inline uint32_t block_size(Cursor* cursor) noexcept nogil:
    return packed_size(cursor.block.gap_bits, cursor.count) + packed_size(cursor.block.frequency_bits, cursor.count)


cdef int next_block(Cursor* cursor) except -1 nogil:
    cursor.has_documents = cursor.has_frequencies = False
    cursor.at = 0
    if cursor.remaining == 0:
        cursor.base = cursor.block.last = END
        return 0
    cursor.offset += block_size(cursor)
    cursor.base = cursor.block.last + 1
    return read_skip(cursor)


cdef int skip_to(Cursor* cursor, uint32_t document) except -1 nogil:
    """Move to the first block that could hold `document` or a later one."""
    while cursor.block.last < document:
        pass_blocks(cursor, document)
        next_block(cursor)
    return 0


cdef inline void pass_blocks(Cursor* cursor, uint32_t document) noexcept nogil:
    """Moves over the full blocks that end before `document`, as far as their skips are on this page."""
    cdef Skip skip
    cdef uint32_t passed = 0, block = cursor.lists.block
    cdef uint32_t most = min(cursor.skips_in_page, cursor.remaining // BLOCK) if block == BLOCK else 0
    cdef uint64_t bits = 0
    while passed < most:
        memcpy(&skip, cursor.skips + passed * sizeof(Skip), sizeof(Skip))
        if skip.last >= document:
            break
        bits += cursor.block.gap_bits + cursor.block.frequency_bits
        cursor.block = skip
        passed += 1
    cursor.offset += bits * (BLOCK // 8)
    cursor.skips += passed * sizeof(Skip)
    cursor.skips_in_page -= passed
    cursor.next_skip += passed
    cursor.remaining -= passed * BLOCK


cdef int64_t unpack(Cursor* cursor) except -1 nogil:
    """Decode the block's documents, and return the last."""
    cdef const uint8_t* packed
    if (cursor.block.gap_bits | cursor.block.frequency_bits) > 31:
        corrupt("a block's numbers are too wide")
    packed = view(cursor.lists.postings, cursor.offset, block_size(cursor), &cursor.spill)
    loops.unpack_documents(packed, cursor.block.gap_bits, cursor.count, cursor.base, cursor.documents)
    cursor.packed_frequencies = packed + packed_size(cursor.block.gap_bits, cursor.count)
    cursor.has_documents = True
    if cursor.documents[cursor.count - 1] >= cursor.lists.documents:
        corrupt("a posting lies outside its segment")
    return cursor.documents[cursor.count - 1]


cdef int load_documents(Cursor* cursor) except -1 nogil:
    if not cursor.has_documents and unpack(cursor) != cursor.block.last:
        corrupt("a block does not end where its skip says")
    return 0


cdef int load_block(Cursor* cursor) except -1 nogil:
    """Decode the documents and their frequencies."""
    if not cursor.has_frequencies:
        load_documents(cursor)
        loops.unpack_frequencies(
            cursor.packed_frequencies, cursor.block.frequency_bits, cursor.count, cursor.frequencies
        )
        cursor.has_frequencies = True
    return 0


cdef int survey(Cursor* cursor, uint32_t start, uint32_t end, Survey* found) except -1 nogil:
    """Moves to `start`, and estimates the number and bound of the postings from there to `end` by skips alone."""
    cdef Skip ahead
    cdef uint32_t seen = 0, left, base
    skip_to(cursor, start)
    base = cursor.base
    if cursor.has_documents:
        if cursor.documents[cursor.at] < start:
            cursor.at = rank_of(cursor.documents, cursor.count, start)
        base = cursor.documents[cursor.at]
    found.postings = 0
    if base >= end:
        return 0
    ahead = cursor.block
    found.damping = ahead.damping
    left = cursor.remaining
    while left and ahead.last < end - 1:
        if seen < cursor.skips_in_page:
            memcpy(&ahead, cursor.skips + seen * sizeof(Skip), sizeof(Skip))
        else:
            memcpy(&ahead, cell(cursor.lists.skips, cursor.next_skip + seen, sizeof(Skip)), sizeof(Skip))
        found.damping = min(found.damping, ahead.damping)
        left -= min(left, cursor.lists.block)
        seen += 1
    found.postings = cursor.count - cursor.at + cursor.remaining - left
    if ahead.last >= end:  # The last block reaches past the end, so take the postings to be evenly spread.
        found.postings = 1 + <uint32_t>(<float>found.postings * (end - max(base, start)) / (ahead.last - base + 1))
    return 0


cdef int64_t frequency_in(Cursor* cursor, uint32_t document) except -1 nogil:
    """Moves forward to `document`, and returns the term's frequency there, or 0 if it lacks the term."""
    skip_to(cursor, document)
    if document < cursor.base:
        return 0
    load_documents(cursor)
    cursor.at = rank_of(cursor.documents, cursor.count, document)
    if cursor.documents[cursor.at] != document:
        return 0
    return packed_at(cursor.packed_frequencies, cursor.block.frequency_bits, cursor.at) + 1
