"""Accounts for the pages of LMDB's file from its bytes: each is in use once, or else free."""

from collections import Counter
from collections.abc import Callable, Iterable

from ..errors import CorruptIndex
from ..storage import files
from ..storage.environment import Environment, Pin
from ..storage.freelist import FreeList
from ..storage.headers import HEADER_PAGES, Header
from ..storage.tree import Entry, Tree


class _Claims:
    """A bit for each page of the file."""

    def __init__(self, header: Header) -> None:
        self._bits = bytearray(header.last_page // 8 + 1)
        self.unclaimed = header.last_page + 1 - HEADER_PAGES

    def add(self, pages: Iterable[int], claimant: Tree) -> None:
        for page in pages:
            if self._bits[page // 8] >> page % 8 & 1:
                raise claimant.damage(page, "is also in use elsewhere")
            self._bits[page // 8] |= 1 << page % 8
            self.unclaimed -= 1


def check_pages(environment: Environment, pin: Pin) -> None:
    """Walks the latest commit's tree and free list. Raises `CorruptIndex` at the first damage.

    Writers may go on meanwhile: a pin keeps the pages of its own commit, and of every later one, from being reused.
    """
    tree = _latest_tree(environment)
    free, claims = FreeList(tree.descriptor, tree.header), _Claims(tree.header)

    def with_listed_pages(entry: Entry) -> range:
        claims.add(free.listed(entry), free)
        return free.overflow(entry)

    with files.translated(environment.path):
        _walk(tree, pin, claims, tree.overflow)
        try:
            with pin.reading():
                free.require_sound_ends()
            _walk(free, pin, claims, with_listed_pages)
            if claims.unclaimed:
                raise CorruptIndex(f"{claims.unclaimed:,} of LMDB's pages are neither in use nor free")
        except CorruptIndex as error:
            raise CorruptIndex(f"{error.args[0]} (write no more to it; `backup` can still copy it)") from None


def check_readable_pages(environment: Environment, pin: Pin) -> None:
    """As `check_pages`, but it passes over what only a writer needs: the free list, and overflow pages' heads."""
    tree = _latest_tree(environment)
    with files.translated(environment.path):
        _walk(tree, pin, _Claims(tree.header), tree.span)


def _latest_tree(environment: Environment) -> Tree:
    with environment.connected() as connection:
        return connection.latest_tree()


def _walk(tree: Tree, pin: Pin, claims: _Claims, overflow_of: Callable[[Entry], range]) -> None:
    """The pin is entered for one page at a time, so that a fork or a new map need not wait for the whole walk."""
    found: Counter[str] = Counter()
    pages = tree.pages(tree.first_key)
    while True:
        with pin.reading():
            number, nodes = next(pages, (0, None))
            if nodes is None:
                break
            claims.add([number], tree)
            found["leaf_pages" if nodes.is_leaf else "branch_pages"] += 1
            for position in range(len(nodes) if nodes.is_leaf else 0):
                entry = tree.entry(nodes, position)
                if entry.flags != isinstance(entry.value, int):  # the only flag that we cause is 1, for overflow
                    raise tree.damage(number, "has a node of an unknown kind")
                claims.add(overflow := overflow_of(entry), tree)
                found["entries"] += 1
                found["overflow_pages"] += len(overflow)
    for name in "branch_pages", "leaf_pages", "overflow_pages", "entries":
        if found[name] != (said := getattr(tree.shape, name)):
            counted = f"{found[name]:,} {name.replace('_', ' ')}"
            raise CorruptIndex(f"LMDB's {tree.name} has {counted}, and its header says {said:,}")
