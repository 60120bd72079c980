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
    value: bytes | int  # A large value is not in the leaf, and this is then the number of its first overflow page.


class Place(NamedTuple):
    """What the pages above say of a page: its number, its height over the leaves, and the range of its keys."""

    number: int
    height: int
    low: bytes | None
    high: bytes | None


class Page(NamedTuple):
    """A branch or a leaf that has been checked."""

    place: Place
    nodes: Nodes


class Tree:
    """Its pages stay put only while an LMDB transaction that is no newer than `header` is open."""

    # The free list is a subclass, and differs in these.
    numeric = False  # whether the keys are numbers
    name = "tree"
    first_key = b""

    def __init__(self, descriptor: int, header: Header, shape: Shape) -> None:
        self.descriptor, self.header, self.shape = descriptor, header, shape
        self._is_empty = (shape.root, shape.depth) == (NO_PAGE, 0)
        self._top: Page | None = None
        self._children: dict[tuple[Place, int], Page] = {}  # by their parents' places, and their positions there

    # Entries

    def find(self, key: bytes) -> Entry | None:
        if self._is_empty:
            return None
        page = self._root()
        while not (nodes := page.nodes).is_leaf:
            page = self._child(page, nodes.position(key))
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
        self.span(entry)  # This refuses a value that reaches outside the file.
        return entry

    def read(self, entry: Entry, start: int = 0, most: int = 1 << 32) -> bytes:
        """A copy of its value, or of a part of it."""
        if isinstance(entry.value, bytes):
            return entry.value[start : start + most]
        offset = entry.value * self.header.page_size + _OVERFLOW_HEAD.size + start
        return self._read(min(most, entry.size - start), offset)

    def read_ahead(self, start: bytes, count: int) -> None:
        """Asks for the values of `count` entries from `start` on, with one request for those that lie side by side."""
        runs: list[range] = []
        # Most requests are for one value, and `find` is quicker than starting a walk.
        entries = filter(None, [self.find(start)]) if count == 1 else islice(self.entries(start), count)
        for span in filter(None, map(self.span, entries)):
            runs.append(range(runs.pop().start, span.stop) if runs and runs[-1].stop == span.start else span)
        for run in runs:
            will_need(self.descriptor, run.start * self.header.page_size, len(run) * self.header.page_size)

    def span(self, entry: Entry) -> range:
        """The overflow pages that LMDB reads for this entry."""
        if isinstance(entry.value, bytes):
            return range(0)
        return self._within_file(entry.value, -(-(_OVERFLOW_HEAD.size + entry.size) // self.header.page_size))

    def overflow(self, entry: Entry) -> range:
        """The overflow pages that LMDB frees with this entry. It takes their count from the first one's head."""
        if isinstance(entry.value, bytes):
            return range(0)
        head = self._read(_OVERFLOW_HEAD.size, entry.value * self.header.page_size)
        number, flags, count = _OVERFLOW_HEAD.unpack(head)
        spare = count - len(self.span(entry))  # only a free list's value can shrink in place
        if (number, flags) != (entry.value, _IS_OVERFLOW) or spare < 0 or (spare and not self.numeric):
            raise self.damage(entry.value, "does not start the value that the tree says")
        return self._within_file(entry.value, count)

    # Pages

    def pages(self, start: bytes, *, backwards: bool = False) -> Iterator[tuple[int, Nodes]]:
        """The branches and leaves from the one that covers `start` on, with their numbers, each parent first."""
        if not self._is_empty:
            yield from self._pages_below(self._root(), start, backwards)

    def require_sound_around(self, keys: Iterable[bytes]) -> None:
        """Checks the pages that lead to these keys, and their siblings, which LMDB may merge with them."""
        pending = sorted(keys)
        done = len(pending) if self._is_empty else 0
        while done < len(pending):
            page = self._root()
            while not (nodes := page.nodes).is_leaf:
                position = nodes.position(pending[done])
                for sibling in range(max(position - 1, 0), min(position + 2, len(nodes))):
                    self._child(page, sibling)
                page = self._child(page, position)
            done = len(pending) if page.place.high is None else bisect_left(pending, page.place.high, done + 1)

    def damage(self, page: int, fault: str) -> CorruptIndex:
        return CorruptIndex(f"page {page} of LMDB's {self.name} {fault}")

    def _pages_below(self, page: Page, start: bytes, backwards: bool) -> Iterator[tuple[int, Nodes]]:
        yield page.place.number, page.nodes
        if not page.nodes.is_leaf:
            first = page.nodes.position(start)
            for position in range(first, -1, -1) if backwards else range(first, len(page.nodes)):
                yield from self._pages_below(self._child(page, position), start, backwards)

    def _root(self) -> Page:
        if self._top is None:
            self._top = self._check(Place(self.shape.root, self.shape.depth - 1, None, None))
        return self._top

    def _child(self, parent: Page, position: int) -> Page:
        place, nodes = parent
        if (child := self._children.get((place, position))) is None:
            low = nodes.key(position) if position else place.low
            high = nodes.key(position + 1) if position + 1 < len(nodes) else place.high
            child = self._check(Place(nodes.child(position), place.height - 1, low, high))
            if len(self._children) * self.header.page_size >= _CACHED_BYTES:
                self._forget_leaves()
            self._children[place, position] = child
        return child

    def _forget_leaves(self) -> None:
        """Branches are few and serve every search, so they are kept unless they take half of the room."""
        branches = {at: page for at, page in self._children.copy().items() if page.place.height}
        self._children = branches if 2 * len(branches) < len(self._children) else {}

    def _check(self, place: Place) -> Page:
        size = self.header.page_size
        if not 0 <= place.height < _DEEPEST:
            raise self.damage(place.number, "is at an impossible depth")
        data = self._read(size, self._within_file(place.number, 1).start * size)
        try:
            nodes = Nodes(data, place.number, place.height == 0, self.numeric)
            nodes.require_between(place.low, place.high)
        except CorruptIndex as error:
            raise self.damage(place.number, error.args[0]) from None
        return Page(place, nodes)

    def _within_file(self, first: int, count: int) -> range:
        if first < HEADER_PAGES or first + count - 1 > self.header.last_page:
            raise self.damage(first, "reaches outside the file")
        return range(first, first + count)

    def _read(self, size: int, offset: int) -> bytes:
        data = read_at(self.descriptor, size, offset)
        if len(data) < size:
            raise CorruptIndex(f"its file is truncated to less than {offset + size:,} bytes")
        return data
