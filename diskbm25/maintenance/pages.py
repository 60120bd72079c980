"""Accounts for the pages of LMDB's file from its bytes: each is in use once, or else free."""

from collections import Counter
from collections.abc import Iterable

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


def check_pages(environment: Environment, pin: Pin, *, free_list: bool) -> None:
    """Walks the latest commit's tree, and its free list if asked. Raises `CorruptIndex` at the first damage.

    Writers may go on meanwhile: a pin keeps the pages of its own commit, and of every later one, from being reused.
    """
    with environment.connected() as connection:
        tree = connection.latest_tree()
    claims = _Claims(tree.header)
    with files.translated(environment.path):
        _walk(tree, pin, claims)
        if free_list:
            free = FreeList(tree.descriptor, tree.header)
            with pin:
                free.require_sound_ends()
            _walk(free, pin, claims)
            if claims.unclaimed:
                raise CorruptIndex(f"{claims.unclaimed:,} of LMDB's pages are neither in use nor free")


def _walk(tree: Tree, pin: Pin, claims: _Claims) -> None:
    """The pin is entered for one page at a time, so that a fork or a new map need not wait for the whole walk."""
    found: Counter[str] = Counter()
    pages = tree.pages(tree.first_key)
    while True:
        with pin:
            number, nodes = next(pages, (0, None))
            if nodes is None:
                break
            claims.add([number], tree)
            found["leaf_pages" if nodes.is_leaf else "branch_pages"] += 1
            for position in range(len(nodes) if nodes.is_leaf else 0):
                found["entries"] += 1
                found["overflow_pages"] += _claim_entry(tree, tree.entry(nodes, position), claims)
    for name in "branch_pages", "leaf_pages", "overflow_pages", "entries":
        if found[name] != (said := getattr(tree.shape, name)):
            counted = f"{found[name]:,} {name.replace('_', ' ')}"
            raise CorruptIndex(f"LMDB's {tree.name} has {counted}, and its header says {said:,}")


def _claim_entry(tree: Tree, entry: Entry, claims: _Claims) -> int:
    """Returns how many overflow pages it has."""
    if entry.flags != isinstance(entry.place, int):  # the only flag that we ever cause is 1, for overflow
        raise CorruptIndex(f"LMDB's {tree.name} has an entry of an unknown kind")
    claims.add(overflow := tree.overflow(entry), tree)
    if isinstance(tree, FreeList):
        claims.add(tree.listed(entry), tree)
    return len(overflow)
