"""One opening of an index's LMDB file: its map, its size and its transactions."""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import lmdb

from .. import system, tuning
from ..errors import Busy, CorruptIndex, IndexNotFound
from ..kernel.base.guards import Descriptor, Guard
from ..kernel.base.streams import file_size
from . import files
from .headers import latest_header, read_headers
from .locks import WRITER_LOCK, try_lock
from .manifest import Manifest, not_an_index
from .transaction import Transaction
from .tree import Tree

if TYPE_CHECKING:
    from .semaphores import Semaphores

_SPARE_BYTES = 256 << 10
_META_BYTES = 2 * 4096  # LMDB would take a shorter file for a new database


class Connection:
    """A transaction ends when its last reference goes, so no frame that may raise keeps one.

    A traceback would otherwise hold a reader slot, or LMDB's write lock, for as long as it lived.
    """

    # `open` sets these.
    writable: bool
    identity: tuple[int, int] | None
    manifest: Manifest

    def __init__(self, path: str) -> None:
        """Opens nothing, so that its maker can be ready to `close` it before it has anything to lose."""
        self.place_at(path)
        self._folder: Any = None
        self._data_file: Descriptor | None = None
        self._lmdb: Any = None
        self._semaphores: Semaphores | None = None
        self._data = -1  # the data file's descriptor
        self._must_trim = False  # Where a map lengthens its file, a writer cuts the excess off as it closes.
        self._cramped = False  # The system gave less address space than was asked for.
        self._page_size = self._map_size = 0
        self._tree: Tree | None = None  # of the last transaction that was begun
        self._used, self._folder_synced = _META_BYTES, False

    def open(self, extra: int = 0, *, peeking: bool = False) -> None:
        """Maps the file, with room for `extra` bytes more.

        A folder with no lock files may be another program's, so it is first opened `peeking`, which creates none.
        """
        path, lock = self._path, os.path.join(self._path, files.LMDB_LOCK)
        files.require_index(path)
        if not peeking and not (os.path.exists(lock) and os.path.exists(os.path.join(path, WRITER_LOCK))):
            peek = Connection(path)
            with Guard(peek.close):
                peek.open(peeking=True)
        locking = not peeking and system.may_write(lock if os.path.exists(lock) else system.lockable(path, self._file))
        self.writable = locking and system.may_write(self._file)
        self._folder = Descriptor(system.lockable(path, self._file), os.O_RDONLY)
        self.share()
        self._data_file = Descriptor(self._file, os.O_RDWR if self.writable else os.O_RDONLY)
        self._data = self._data_file.fileno()
        self.identity = files.identity(self._data)
        self.require_whole()
        if latest_header(self._data).main.flags and peeking:  # We never set one.
            raise not_an_index(path)
        self._must_trim = system.FILE_SPANS_MAP and self.writable
        if system.LMDB_MAY_USE_SEMAPHORES and locking:
            from . import semaphores

            self._semaphores = semaphores.Semaphores(lock)
            self._semaphores.open()
            self._semaphores.free_readers(self._file)  # py-lmdb reads as it opens.
        system.map_in_turn(self._data_file, partial(self._map, extra, locking))
        if self._semaphores:
            self._semaphores.open()
        self._page_size, self._map_size = self._lmdb.stat()["psize"], self._lmdb.info()["map_size"]
        self._cramped = self._map_size < 2 * (self.measure() + extra)
        self.free_dead_readers()
        self.begin().require_own_header()
        self.manifest = self.begin().manifest(path)

    def _map(self, extra: int, locking: bool) -> None:
        for size in self._map_sizes(extra):
            with suppress(lmdb.MemoryError):
                self._lmdb = lmdb.open(
                    self._path,
                    map_size=size,
                    readonly=not self.writable,
                    lock=locking,
                    create=False,
                    mode=0o666,
                    readahead=False,
                    max_readers=files.READER_SLOTS,
                    max_spare_txns=0,  # A forked child would free the spare's reader slot, which is its parent's.
                    lib_version=0,
                )
                return
        raise OSError(errno.ENOMEM, "there is not enough address space to map it (see `ulimit -v`)")

    def _map_sizes(self, extra: int) -> Iterator[int]:
        """Gives sizes to try, the largest first. Address space is free, unless it has a limit and the heap needs it."""
        length = file_size(self._data)
        if not system.FILE_SPANS_MAP:
            needed = length + extra
            size = max(tuning.least_map_bytes, 8 * needed)
            if (limit := system.address_space()) is not None:
                size = min(size, max(limit // 4, 2 * needed))
        elif self.writable:  # The file will be as long as the map, and others may have mapped all that it has now.
            wanted = _spanned_bytes(self._data) + 2 * _SPARE_BYTES + extra
            needed = max(length, wanted)
            size = max(min(tuning.least_map_bytes, tuning.least_spanned_map_bytes), 4 * wanted)
        else:  # LMDB maps what there is, and must not believe that it has more.
            yield length
            return
        while size > needed:
            yield files.whole_pages(size)
            size //= 2
        yield files.whole_pages(needed)

    def close(self) -> None:
        """It is safe to repeat, and after an `open` that failed."""
        if self._lmdb is not None:
            self._lmdb.close()
        if self._must_trim:
            with suppress(OSError, CorruptIndex):
                self._trim()
            self._must_trim = False
        for opened in self._semaphores, self._data_file, self._folder:
            if opened is not None:
                opened.close()

    def _trim(self) -> None:
        """The last to leave takes back what the maps added to the file.

        A damaged header could understate what is in use, so nothing is cut unless blank pages follow.
        """
        if system.lock(self._folder, exclusive=True, wait=False):
            used = _spanned_bytes(self._data)
            if used < file_size(self._data) and not system.read_at(self._data, _SPARE_BYTES, used).strip(b"\0"):
                os.ftruncate(self._data, used)

    def free_dead_readers(self) -> None:
        """A killed reader keeps its slot, and keeps old pages from being reused."""
        if self._semaphores:
            self._semaphores.free_readers(self._file)
        self._lmdb.reader_check()

    def recover(self) -> None:
        """Clear up after killed processes, before a write.

        After a writer has died inside its commit, reads show the commit before until LMDB's write lock is
        next taken. A draft based on that would sweep the segments of the real last commit.
        """
        self.free_dead_readers()
        self.require_whole()
        if self._semaphores:
            self._semaphores.free_writers(latest_header(self._data).transaction)
        with suppress(lmdb.MapResizedError):  # LMDB has repaired its lock by the time that it raises this.
            self._lmdb.begin(write=True)

    # The file

    def is_at(self, path: str) -> bool:
        return self.identity == files.identity(os.path.join(path, files.DATA))

    def place_at(self, path: str) -> None:
        self._path, self._file = path, os.path.join(path, files.DATA)

    def require_in_place(self) -> None:
        if not self.is_at(self._path):
            raise gone(self._path)

    def require_whole(self) -> None:
        """Reading past a mapped file's end kills the process with SIGBUS, so this comes before any read."""
        if file_size(self._data) < self._used:
            raise CorruptIndex(f"{self._file} is truncated to {file_size(self._data):,} bytes")

    def measure(self) -> int:
        """The bytes that the latest commit spans, which `require_whole` insists on from now."""
        self.require_whole()
        self._used = max(self._used, files.used_bytes(self._lmdb, self._page_size))
        self.require_whole()
        return self._used

    def file_bytes(self) -> int:
        """The file's length, less what a map has added to it."""
        return self.measure() if system.FILE_SPANS_MAP else file_size(self._data)

    def is_outgrown(self) -> bool:
        return self._map_size < self.measure()

    def has_panicked(self) -> bool:
        """Once a write of its meta page has failed, LMDB refuses every transaction until the file is opened again."""
        try:
            self.begin()
        except lmdb.Error as error:
            return isinstance(error, lmdb.PanicError)
        return False

    def lacks_room(self, extra: int) -> bool:
        """`extra` is an estimate, so the map is kept at twice the need where the system allows."""
        return self._map_size < (self.measure() + extra) * (1 if self._cramped else 2)

    def exclude_others(self) -> None:
        """Refuses if another process has the file open. They wait to open it until `share` or `close`."""
        if not try_lock(self._folder):
            self.share()  # a failed attempt gives up the shared lock
            raise open_elsewhere(self._path)

    def share(self) -> None:
        """Tells a compaction that we are here."""
        system.lock(self._folder, exclusive=False, wait=True)

    # Transactions

    def begin(self) -> Transaction:
        """LMDB does not tell where a transaction's tree is, so a new one is matched with a header in the file.

        The headers are read just before it begins. Read after, they could already be those of later commits.
        """
        self.require_whole()
        tree, headers, previous = self._tree, None, None
        try:
            while True:
                transaction = self._begin()
                number = transaction.id()
                if headers and (header := headers[number % 2]).transaction == number:
                    self._tree = tree = Tree(self._data, header, header.main)
                if tree and tree.header.transaction == number:
                    return Transaction(transaction, tree)
                if number == previous:
                    raise CorruptIndex("neither of LMDB's headers is that of its last commit")
                transaction = None
                headers, previous = read_headers(self._data), number
        finally:
            transaction = None

    def _begin(self) -> Any:
        if self._semaphores:
            self._semaphores.free_readers(self._file)
        try:
            return self._lmdb.begin(buffers=True)
        except lmdb.ReadersFullError:
            self.free_dead_readers()
            return self._lmdb.begin(buffers=True)

    def latest_tree(self) -> Tree:
        """Gives the tree with none of its pages cached. The caller must hold a transaction while it reads."""
        header = latest_header(self._data)
        return Tree(self._data, header, header.main)

    def get(self, key: bytes) -> Any:
        """The view outlives its transaction, so it is good only while nothing frees the value."""
        return self.begin().get(key)

    def scan(self, start: bytes, prefix: bytes, most: int) -> list[bytes]:
        return self.begin().scan(start, prefix, most)

    def write(self, values: Mapping[bytes, bytes | None]) -> None:
        """One durable transaction, for the holder of the writer lock. None removes a value."""
        self.require_in_place()
        self.begin().require_writable(values)
        if not self._folder_synced:  # Whoever renamed the file into place may have failed, or died, before syncing.
            system.sync(self._path)
            self._folder_synced = True
        # LMDB may count pages at the file's end that it never wrote. Keeping the file longer than it
        # needs is what lets a shorter one be known for truncated. The extra quarter is for the tree's own pages.
        self._lengthen(self.measure() + payload_bytes(values) * 5 // 4 + _SPARE_BYTES)
        held: list[Any] = []
        with Guard(held.clear):  # Dropping it rolls it back, where abort() would starve while other threads read.
            held.append(self._lmdb.begin(write=True))
            for key, value in sorted(values.items()):  # This lays a stream's pages side by side in the file.
                if value is None:
                    held[0].delete(key)
                else:
                    held[0].put(key, value)
            try:
                held[0].commit()
            except lmdb.Error:
                with suppress(OSError):  # LMDB takes back a meta page that it failed to write, but does not sync that.
                    system.flush(self._data)
                raise
        self._lengthen(files.used_bytes(self._lmdb, self._page_size))

    def _lengthen(self, size: int) -> None:
        if not system.FILE_SPANS_MAP and file_size(self._data) < size:
            os.ftruncate(self._data, size + _SPARE_BYTES)


def gone(path: str) -> IndexNotFound:
    return IndexNotFound(f"the index opened at {path} has since been deleted, moved or replaced; open it again")


def open_elsewhere(path: str) -> Busy:
    return Busy(
        f"another process has {path} open, and would go on using the old file; "
        "close it there first, or make a compact copy with backup"
    )


def payload_bytes(values: Mapping[bytes, bytes | None]) -> int:
    return sum(len(key) + len(value or b"") for key, value in values.items())


def _spanned_bytes(descriptor: int) -> int:
    """How far into the file either header reaches."""
    return max((header.last_page + 1) * header.page_size for header in read_headers(descriptor))
