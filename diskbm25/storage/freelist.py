"""LMDB's free list: a tree from each transaction's number to the pages that it freed."""

import sys
from array import array
from collections import deque
from collections.abc import Iterator
from itertools import islice

from ..errors import CorruptIndex
from .headers import HEADER_PAGES, Header
from .tree import Entry, Tree

_LAST_KEY = b"\xff" * 8
_LAYOUT_FLAGS, _INTEGER_KEYS = 0x7E, 0x08  # The other bits say how the file was first opened.
_NUMBERS_A_READ = 512
_ENTRIES_A_WRITE = 4


class FreeList(Tree):
    numeric = True
    name = "free list"
    first_key = bytes(8)

    def __init__(self, descriptor: int, header: Header) -> None:
        super().__init__(descriptor, header, header.free)

    def newest(self) -> int:
        """The transaction that wrote this list. Each one but the first adds an entry, since it frees the old root."""
        last = next(self.entries(_LAST_KEY, backwards=True), None)
        return _number(last.key) if last else min(self.header.main.entries, 1)

    def listed(self, entry: Entry) -> Iterator[int]:
        """An entry's pages. Its value is their count, and then their numbers in descending order."""
        count, above = _number(self.read(entry, 0, 8)), self.header.last_page + 1
        if entry.size != 8 + 8 * count or not 0 < _number(entry.key) <= self.header.transaction:
            raise CorruptIndex("LMDB's free list has an impossible entry")
        for start in range(0, count, _NUMBERS_A_READ):
            for page in array("Q", self.read(entry, 8 + 8 * start, 8 * min(count - start, _NUMBERS_A_READ))):
                if not HEADER_PAGES <= page < above:
                    raise CorruptIndex(f"LMDB's free list has page {page} out of order, or outside the file")
                yield (above := page)

    def require_sound_ends(self) -> None:
        """Checks the list's start, where a write takes pages, and its end, where it adds an entry, in constant time."""
        if self.shape.flags & _LAYOUT_FLAGS != _INTEGER_KEYS or self.newest() != self.header.transaction:
            raise CorruptIndex("LMDB's header and its free list disagree")
        for key in self.first_key, _LAST_KEY:  # These keys do not sort as bytes, so they are given one at a time.
            self.require_sound_around([key])
        for entry in islice(self.entries(self.first_key), _ENTRIES_A_WRITE):
            self.overflow(entry)
            deque(islice(self.listed(entry), _NUMBERS_A_READ), maxlen=0)

    def require_own_header(self) -> None:
        """One flipped bit can add two to the older header's number, and LMDB then takes it for the newer.

        Its free list gives it away. Other damage to the list is passed over, since reading does not need one.
        """
        try:
            newest = self.newest()
        except CorruptIndex:
            return
        if newest == self.header.transaction - 2:
            raise CorruptIndex("LMDB's older header has a newer number, which hides the last commit")


def _number(data: bytes) -> int:
    return int.from_bytes(data, sys.byteorder)
