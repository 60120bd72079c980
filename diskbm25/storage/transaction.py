"""A read of one commit, which asks LMDB only for what the file's bytes show to be safe."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice, takewhile
from typing import Any

from ..errors import CorruptIndex
from . import keys
from .freelist import FreeList
from .manifest import Manifest, read_manifest
from .tree import Entry, Tree


class Transaction:
    """It ends when its last reference goes, so each method that may raise first drops `self` from its frame."""

    __slots__ = ("_lmdb", "id", "tree")

    def __init__(self, transaction: Any, tree: Tree) -> None:
        self._lmdb, self.id, self.tree = transaction, transaction.id, tree

    def get(self, key: bytes) -> Any:
        """A sealed value, or None if the key is truly absent. A large value is a view of LMDB's map."""
        try:
            entry = _find(self.tree, key)
            if entry is None:
                return _require_sound_neighbours(self.tree, key)
            return entry.value if isinstance(entry.value, bytes) else self._lmdb.get(key)
        finally:
            del self

    def manifest(self, path: str) -> Manifest:
        """For a database that may not be ours."""
        try:
            return read_manifest(partial(_copy, self.tree), path)
        finally:
            del self

    def read_ahead(self, key: bytes, count: int) -> None:
        """Has the system start to read `count` values from `key` on.

        It would otherwise fault them in 4 KiB at a time, or, with its own read-ahead, read many times too much.
        """
        try:
            self.tree.read_ahead(key, count)
        finally:
            del self

    def scan(self, start: bytes, prefix: bytes, most: int) -> list[bytes]:
        """The first keys from `start` on that begin with `prefix`, in strict order."""
        try:
            return list(islice(_keys(self.tree, start, prefix), most))
        finally:
            del self

    def require_own_header(self) -> None:
        try:
            FreeList(self.tree.descriptor, self.tree.header).require_own_header()
        finally:
            del self

    def require_writable(self, changed: Collection[bytes]) -> None:
        """Checks the pages that LMDB will copy or free when these keys change."""
        try:
            FreeList(self.tree.descriptor, self.tree.header).require_sound_ends()
            self.tree.require_sound_around(changed)
            for key in changed:
                if entry := _find(self.tree, key):
                    self.tree.overflow(entry)
        finally:
            del self


def _find(tree: Tree, key: bytes) -> Entry | None:
    if tree.shape.flags:  # LMDB would sort the keys in another way
        raise CorruptIndex("LMDB's header has flags that we never set")
    return tree.find(key)


def _copy(tree: Tree, key: bytes) -> bytes | None:
    """A value that may have no checksum."""
    entry = tree.find(key)
    return entry and tree.read(entry)


def _keys(tree: Tree, start: bytes, prefix: bytes) -> Iterator[bytes]:
    return takewhile(lambda key: key.startswith(prefix), (entry.key for entry in tree.entries(start)))


def _require_sound_neighbours(tree: Tree, key: bytes) -> None:
    """A damaged key that is still in order lies next to where it should be, and fails its value's checksum."""
    for backwards in False, True:
        for entry in islice(tree.entries(key, backwards=backwards), 1):
            tree.overflow(entry)  # so that a damaged size is not read
            keys.unseal(entry.key, tree.read(entry))
