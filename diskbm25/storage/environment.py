"""A process's one connection to an index, shared by all its handles and threads."""

import fcntl
import os
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice, takewhile
from threading import get_ident
from typing import Any

import lmdb

from .. import tuning
from ..errors import Busy, Closed, Error, ReadOnly, SnapshotExpired
from ..kernel.streams import file_size
from . import files
from .gate import Gate
from .locks import WriterLock, try_lock
from .manifest import read_manifest, read_settings
from .segment import View

CLOSED = "the index is closed; open it again"
_SPARE_BYTES = 256 << 10


class Environment:
    """`with environment as view:` reads the latest commit.

    A view keeps pointers into LMDB's map from one transaction to the next. They stay good because a
    segment's pages are never rewritten, and are freed only after a commit that no longer lists it.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self.gate = Gate()
        self.pins: weakref.WeakSet[Pin] = weakref.WeakSet()
        self._closed = False
        self._lmdb: lmdb.Environment | None = None
        self._latest: tuple[int, View | None] = 0, None  # with the number of its LMDB transaction
        self._descriptors: list[int] = []
        self._connecting = threading.Lock()
        with files.translated(path):
            self._connect()

    def __enter__(self) -> View:
        thread = self.gate.enter()
        try:
            view, self.gate.inside[thread] = self._begin()
        except lmdb.MapResizedError:  # another process has outgrown our map
            self.gate.leave()
            self.make_room(0)
            return self.__enter__()
        except BaseException as error:
            self.gate.leave()
            if isinstance(error, lmdb.Error | OSError) and not isinstance(error, Error):
                raise files.translate(error, self.path) from error
            raise
        return view

    def __exit__(self, *_: object) -> None:
        self.gate.leave()

    def _begin(self) -> tuple[View, Any]:
        connection = self._lmdb or self._connect()
        self.require_whole()
        transaction = None
        try:
            try:
                transaction = connection.begin(buffers=True)
            except lmdb.ReadersFullError:
                connection.reader_check()
                transaction = connection.begin(buffers=True)
            number, view = self._latest
            if view is None or number != transaction.id():
                self._note_size(connection)
                view = View(read_manifest(transaction.get), self.get, view)
                self._latest = transaction.id(), view
            return view, transaction
        finally:
            del transaction  # a traceback must not keep it, and its reader slot, alive

    def get(self, key: bytes) -> Any:
        """In this thread's read. A writer has none and needs none: only it could free what it reads."""
        try:
            if self.gate.inside.get(get_ident()) is not None:
                return self.gate.inside[get_ident()].get(key)
            with self.gate.entered():
                return self._connect().begin(buffers=True).get(key)
        except lmdb.Error as error:
            raise files.translate(error, self.path) from error

    def scan(self, start: bytes, prefix: bytes, most: int) -> list[bytes]:
        """In this thread's read: the first keys from `start` on that begin with `prefix`."""
        with files.translated(self.path):
            transaction = self.gate.inside[get_ident()]
            scan = transaction.scan if isinstance(transaction, _Shared) else partial(scan_keys, transaction)
            try:
                return scan(start, prefix, most)
            finally:
                del transaction, scan

    def require_whole(self) -> None:
        files.require_whole(file_size(self._data), self._used, self.path)

    @contextmanager
    def writing(self, payload: int) -> Iterator[Any]:
        """One durable transaction of about `payload` bytes, for the holder of the writer lock."""
        with self.gate.entered(), files.translated(self.path):
            connection = self._connect()
            self._note_size(connection)
            # LMDB may count pages at the file's end that it never wrote. Keeping the file longer than it
            # needs is what lets a shorter one be known for truncated.
            self._lengthen(self._used + payload + payload // 4 + _SPARE_BYTES)
            transaction = connection.begin(write=True)
            try:
                yield transaction
                transaction.commit()
            finally:
                del transaction
            self._lengthen(files.used_bytes(connection, self._page_size))

    @contextmanager
    def locked(self, timeout: float | None) -> Iterator[None]:
        """Hold the writer lock."""
        with self:
            if not self.writable:
                raise ReadOnly(f"{self.path} cannot be written by this user; check its permissions")
        lock = WriterLock(self.path, timeout)
        with files.translated(self.path):
            lock.__enter__()
        try:
            with self.gate.entered(), files.translated(self.path):
                self._connect().reader_check()  # a killed reader would keep old pages from being reused
            yield
        finally:
            lock.__exit__()

    def make_room(self, extra: int) -> None:
        """Keep the map at twice what is needed. Growing it ends every pin and every pointer into it."""
        if self._has_room(extra):
            return
        deadline = time.monotonic() + tuning.snapshot_grace_seconds
        while len(self.pins) and time.monotonic() < deadline:
            time.sleep(0.005)
        with self.gate.paused(), files.translated(self.path):
            if not self._has_room(extra):
                self._disconnect("the index outgrew its memory map while the snapshot was open")
                self._connect(extra)

    def _has_room(self, extra: int) -> bool:
        with self.gate.entered(), files.translated(self.path):
            connection = self._connect()
            needed = files.used_bytes(connection, self._page_size) + extra
            size = connection.info()["map_size"]
            return size >= 2 * needed or (self._cramped and size >= needed)

    def copy(self, file: str) -> None:
        """Write a compact copy of the latest commit."""
        with self, files.translated(self.path), open(file, "wb") as target:
            self._connect().copyfd(target.fileno(), compact=True)

    @contextmanager
    def alone(self) -> Iterator[None]:
        """For the holder of the writer lock: refuses unless no other process and no snapshot has the file."""
        with self.gate.paused():
            self._connect()
            try:
                if len(self.pins):
                    raise Busy(f"a snapshot of {self.path} is open; close it first")
                if not try_lock(self._folder, fcntl.LOCK_EX):
                    raise Busy(
                        f"another process has {self.path} open, and would go on using the old file; "
                        "close it there first, or make a compact copy with backup"
                    )
                yield
            finally:
                if self._lmdb is not None:
                    fcntl.flock(self._folder, fcntl.LOCK_SH)

    def replace_file(self) -> None:
        with self.alone(), files.translated(self.path):
            files.install(self.path)
            self._disconnect("the index was compacted")
            self._connect()

    def after_fork(self) -> None:
        """Pins go first: closing would abort their transactions, which frees the parent's reader slots."""
        self.gate.inside.clear()
        self._disconnect("a snapshot does not pass to a forked process")

    def close(self) -> None:
        with self.gate.paused():
            self._closed = True
            self._disconnect("the index was closed")

    def _connect(self, extra: int = 0) -> lmdb.Environment:
        if self._lmdb is not None:
            return self._lmdb
        with self._connecting:
            if self._closed:
                raise Closed(CLOSED)
            if self._lmdb is None:
                try:
                    self._lmdb = self._open(extra)
                except BaseException:
                    self._disconnect("")
                    raise
            return self._lmdb

    def _open(self, extra: int) -> lmdb.Environment:
        files.require_index(self.path)
        self._folder = self._keep_open(self.path)
        fcntl.flock(self._folder, fcntl.LOCK_SH)  # tells a compaction that we are here
        self._data = self._keep_open(os.path.join(self.path, files.DATA))
        self.file_status = os.fstat(self._data)
        connection, self.writable = files.open_lmdb(self.path, extra)
        try:
            self._page_size = connection.stat()["psize"]
            self._note_size(connection)
            self._cramped = connection.info()["map_size"] < 2 * (self._used + extra)
            connection.reader_check()
            self.settings = read_settings(connection.begin().get, self.path)
        except BaseException:
            connection.close()
            raise
        return connection

    def _keep_open(self, path: str) -> int:
        self._descriptors.append(os.open(path, os.O_RDONLY))
        return self._descriptors[-1]

    def _disconnect(self, reason: str) -> None:
        for pin in list(self.pins):
            pin.end(SnapshotExpired(f"{reason}; take a new snapshot"))
        self._latest = 0, None
        connection, self._lmdb = self._lmdb, None
        if connection is not None:
            connection.close()
        while self._descriptors:
            os.close(self._descriptors.pop())

    def _note_size(self, connection: lmdb.Environment) -> None:
        used = files.used_bytes(connection, self._page_size)
        files.require_whole(file_size(self._data), used, self.path)
        self._used = used

    def _lengthen(self, size: int) -> None:
        if file_size(self._data) < size:
            os.truncate(os.path.join(self.path, files.DATA), size + _SPARE_BYTES)


def scan_keys(transaction: Any, start: bytes, prefix: bytes, most: int) -> list[bytes]:
    cursor = transaction.cursor()
    if not cursor.set_range(start):
        return []
    following = map(bytes, islice(cursor.iternext(values=False), most))
    return list(takewhile(lambda key: key.startswith(prefix), following))


class _Shared:
    """LMDB lets one thread at a time use a transaction."""

    def __init__(self, transaction: Any) -> None:
        self._transaction = transaction
        self._turn = threading.Lock()

    def get(self, key: bytes) -> Any:
        with self._turn:
            return self._transaction.get(key)

    def scan(self, start: bytes, prefix: bytes, most: int) -> list[bytes]:
        with self._turn:
            return scan_keys(self._transaction, start, prefix, most)


class Pin:
    """Keeps one commit readable: `with pin as view:`, from any thread."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        with environment as view:
            self._state: tuple[View, _Shared] | Exception = (
                view,
                _Shared(environment.gate.inside[get_ident()]),
            )
            environment.pins.add(self)

    def __enter__(self) -> View:
        gate = self._environment.gate
        thread = gate.enter()
        try:
            if isinstance(self._state, Exception):
                raise type(self._state)(*self._state.args)
            self._environment.require_whole()
            view, gate.inside[thread] = self._state
        except BaseException:
            gate.leave()
            raise
        return view

    def __exit__(self, *_: object) -> None:
        self._environment.gate.leave()

    def end(self, error: Exception) -> None:
        """Later reads raise `error`."""
        self._state = error
        self._environment.pins.discard(self)
