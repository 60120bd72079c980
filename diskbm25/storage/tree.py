"""One of LMDB's two B-trees, read from the file's bytes.

LMDB has no checksums, and follows a damaged page wherever it leads: to a signal, a failed assertion, or a key that
seems absent. So each page is checked here before LMDB is asked to follow it.
"""

import struct
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ..errors import CorruptIndex
from ..kernel.base.nodes import Nodes
from ..system import read_at, will_need
from .headers import HEADER_PAGES, NO_PAGE, Header, Shape

_OVERFLOW_HEAD = struct.Struct("=Q2xHI")
_IS_OVERFLOW = 4
_DEEPEST = 32  # as in LMDB's cursors
_CACHED_BYTES = 2 << 20


class Entry(NamedTuple):
    key: bytes
    flags: int
    size: int
    place: bytes | int  # the value itself, or the number of its first overflow page


class Place(NamedTuple):
    """What the pages above say of a page: its number, its height over the leaves, and the range of its keys."""

    page: int
    height: int
    low: bytes | None
    high: bytes | None


class Tree:
    """Its pages stay put only while an LMDB transaction that is no newer than `header` is open."""

    numeric = False
    name = "tree"
    first_key = b""

    def __init__(self, descriptor: int, header: Header, shape: Shape) -> None:
        self.descriptor, self.header, self.shape = descriptor, header, shape
        self._root = Place(shape.root, shape.depth - 1, None, None)
        self._is_empty = (shape.root, shape.depth) == (NO_PAGE, 0)
        self._cache: dict[Place, Nodes] = {}

    # Entries

    def find(self, key: bytes) -> Entry | None:
        if self._is_empty:
            return None
        place = self._root
        while not (nodes := self._nodes(place)).is_leaf:
            place = _child(place, nodes, nodes.position(key))
        position = nodes.position(key)
        return self.entry(nodes, position) if position < len(nodes) and nodes.key(position) == key else None

    def entries(self, start: bytes, *, backwards: bool = False) -> Iterator[Entry]:
        """Those from `start` on, or else those before it. Their keys are in strict order, whatever the damage."""
        for _, nodes in self.pages(start, backwards=backwards):
            if nodes.is_leaf:
                first = nodes.position(start)
                for position in range(first - 1, -1, -1) if backwards else range(first, len(nodes)):
                    yield self.entry(nodes, position)

    def entry(self, leaf: Nodes, position: int) -> Entry:
        entry = Entry(*leaf.entry(position))
        self.span(entry)
        return entry

    def read(self, entry: Entry, start: int = 0, most: int = 1 << 32) -> bytes:
        """A copy of its value, or of a part of it."""
        if isinstance(entry.place, bytes):
            return entry.place[start : start + most]
        offset = entry.place * self.header.page_size + _OVERFLOW_HEAD.size + start
        return self._read(min(most, entry.size - start), offset)

    def read_ahead(self, start: bytes, count: int) -> None:
        """Asks for the values of `count` entries from `start` on, with one request for those that lie side by side."""
        runs: list[range] = []
        for span in filter(None, map(self.span, islice(self.entries(start), count))):
            runs.append(range(runs.pop().start, span.stop) if runs and runs[-1].stop == span.start else span)
        for run in runs:
            will_need(self.descriptor, run.start * self.header.page_size, len(run) * self.header.page_size)

    def span(self, entry: Entry) -> range:
        """The overflow pages that LMDB reads for this entry."""
        if isinstance(entry.place, bytes):
            return range(0)
        return self._within_file(entry.place, -(-(_OVERFLOW_HEAD.size + entry.size) // self.header.page_size))

    def overflow(self, entry: Entry) -> range:
        """The overflow pages that LMDB frees with this entry. It takes their count from the first one's head."""
        if isinstance(entry.place, bytes):
            return range(0)
        head = self._read(_OVERFLOW_HEAD.size, entry.place * self.header.page_size)
        number, flags, count = _OVERFLOW_HEAD.unpack(head)
        spare = count - len(self.span(entry))  # only a free list's value can shrink in place
        if (number, flags) != (entry.place, _IS_OVERFLOW) or spare < 0 or (spare and not self.numeric):
            raise self.damage(entry.place, "does not start the value that the tree says")
        return self._within_file(entry.place, count)

    # Pages

    def pages(self, start: bytes, *, backwards: bool = False) -> Iterator[tuple[int, Nodes]]:
        """The branches and leaves from the one that covers `start` on, with their numbers, each parent first."""
        return iter(()) if self._is_empty else self._pages_below(self._root, start, backwards)

    def require_sound_around(self, keys: Iterable[bytes]) -> None:
        """Checks the pages that lead to these keys, and their siblings, which LMDB may merge with them."""
        pending = sorted(keys)
        done = len(pending) if self._is_empty else 0
        while done < len(pending):
            place = self._root
            while not (nodes := self._nodes(place)).is_leaf:
                position = nodes.position(pending[done])
                for sibling in range(max(position - 1, 0), min(position + 2, len(nodes))):
                    self._nodes(_child(place, nodes, sibling))
                place = _child(place, nodes, position)
            done = len(pending) if place.high is None else bisect_left(pending, place.high, done + 1)

    def damage(self, page: int, fault: str) -> CorruptIndex:
        return CorruptIndex(f"page {page} of LMDB's {self.name} {fault}")

    def _pages_below(self, place: Place, start: bytes, backwards: bool) -> Iterator[tuple[int, Nodes]]:
        yield place.page, (nodes := self._nodes(place))
        if not nodes.is_leaf:
            first = nodes.position(start)
            for position in range(first, -1, -1) if backwards else range(first, len(nodes)):
                yield from self._pages_below(_child(place, nodes, position), start, backwards)

    def _nodes(self, place: Place) -> Nodes:
        if (nodes := self._cache.get(place)) is None:
            size = self.header.page_size
            if not 0 <= place.height < _DEEPEST:
                raise self.damage(place.page, "is at an impossible depth")
            page = self._read(size, self._within_file(place.page, 1).start * size)
            try:
                nodes = Nodes(page, place.page, place.height == 0, self.numeric)
                nodes.require_between(place.low, place.high)
            except CorruptIndex as error:
                raise self.damage(place.page, error.args[0]) from None
            if len(self._cache) * size >= _CACHED_BYTES:
                branches = {place: nodes for place, nodes in self._cache.copy().items() if place.height}
                self._cache = branches if 2 * len(branches) < len(self._cache) else {}  # Every search needs these.
            self._cache[place] = nodes
        return nodes

    def _within_file(self, first: int, count: int) -> range:
        if first < HEADER_PAGES or first + count - 1 > self.header.last_page:
            raise self.damage(first, "reaches outside the file")
        return range(first, first + count)

    def _read(self, size: int, offset: int) -> bytes:
        data = read_at(self.descriptor, size, offset)
        if len(data) < size:
            raise CorruptIndex(f"its file is truncated to less than {offset + size:,} bytes")
        return data


def _child(parent: Place, nodes: Nodes, position: int) -> Place:
    low = nodes.key(position) if position else parent.low
    high = nodes.key(position + 1) if position + 1 < len(nodes) else parent.high
    return Place(nodes.child(position), parent.height - 1, low, high)
