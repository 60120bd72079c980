"""An index as one process has it open, shared by all its handles and threads."""

import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import partial
from threading import get_ident
from typing import Any

import lmdb

from .. import system
from ..errors import Busy, Closed, CorruptIndex, Error, IndexNotFound, ReadOnly, SnapshotExpired
from ..kernel.base.guards import Guard, Locked, attempt, scope, uninterrupted
from ..schema.settings import Settings
from . import files, keys
from .connection import Connection, gone, open_elsewhere
from .gate import Gate
from .locks import writer_lock
from .manifest import Manifest, read_manifest
from .pins import Pin, Pins
from .segment import Store, View

__all__ = ["CLOSED", "Environment", "Pin", "serving"]

CLOSED = "the index is closed; open it again"
_KEYS_A_READ = 256

# Each environment is here under its path, and under the device and inode of its data file.
_known: "weakref.WeakValueDictionary[object, Environment]" = weakref.WeakValueDictionary()


def serving(path: str) -> "Environment | None":
    """The environment in which this process has the index at `path` open."""
    with files.translated(path):
        candidates = _known.get(files.identity(os.path.join(path, files.DATA))), _known.get(path)
    return next((candidate for candidate in candidates if candidate and candidate.serves(path)), None)


class Environment:
    """An environment connects to its file when first used. A new map, a new file or a fork means a new connection.

    A view keeps pointers into LMDB's map from one transaction to the next. They stay good because a
    segment's pages are never rewritten, and are freed only after a commit that no longer lists it.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self.gate = Gate()
        self._pins = Pins()
        self._latest: tuple[int, View | None] = 0, None  # with the number of its LMDB transaction
        self._refusal: Callable[[], Error] | None = None  # why it may not connect again
        self._connecting = threading.Lock()
        self._connection: Connection | None = None
        self._seen: Manifest | None = None  # the last that was read
        _known[path] = self

    # Reading

    def reading(self) -> AbstractContextManager[View]:
        """Reads the latest commit. The gate alone holds the transaction, so leaving ends it."""
        leave = self.gate.way_out()
        return Guard(leave, partial(self._begin, leave))

    def _begin(self, leave: Callable[[], object]) -> View:
        try:
            return self._view(self.gate.enter())
        except lmdb.MapResizedError:  # Another process has grown the file past our map.
            leave()
            self._grow(Connection.is_outgrown, 0)
            return self._begin(leave)
        except lmdb.PanicError:
            leave()
            self._grow(Connection.has_panicked, 0)
            return self._begin(leave)
        except Error:
            raise
        except (lmdb.Error, OSError) as error:
            raise files.translate(error, self.path) from error

    def _view(self, thread: int) -> View:
        connection, inside = self._connection or self._connect(), self.gate.inside
        inside[thread] = connection.begin()
        number, view = self._latest
        if view is None or number != inside[thread].id():
            connection.measure()
            self._seen = manifest = read_manifest(self.get, self.path, self._seen)
            view = View(manifest, self.store, view)
            self._latest = inside[thread].id(), view
        return view

    def settings(self) -> Settings:
        """Gives the settings of the latest commit."""
        with self.reading() as view:
            return view.settings

    def file_bytes(self) -> int:
        with self.connected() as connection:
            return connection.file_bytes()

    @property
    def store(self) -> Store:
        return Store(self.get, self.read_ahead)

    def get(self, key: bytes) -> Any:
        """Gets a value within this thread's read. A writer needs no read, since only it could free the value."""
        if get_ident() not in self.gate.inside:
            with self.connected() as connection:
                return connection.get(key)
        try:
            return self.gate.inside[get_ident()].get(key)
        except Error:
            raise
        except (lmdb.Error, OSError) as error:
            raise files.translate(error, self.path) from error

    def read_ahead(self, key: bytes, count: int) -> None:
        """Has the disk start on values that `get` will want. It is only a hint, so any fault is left for `get`."""
        with suppress(lmdb.Error, OSError, CorruptIndex):
            if get_ident() in self.gate.inside:
                self.gate.inside[get_ident()].read_ahead(key, count)
            else:
                with self.connected() as connection:
                    connection.begin().read_ahead(key, count)

    def start(self, pin: Pin) -> None:
        """Has a new pin keep the latest commit. The caller must see that it ends."""

        def keep() -> None:
            with self.reading() as view:
                pin.keep(self._connect(), view)

        self._pins.take(pin, keep)

    @scope
    def pinned(self) -> Iterator[Pin]:
        pin = Pin(self.gate)
        with Guard(partial(pin.end, Closed("the read has ended; start another"))):
            self.start(pin)
            yield pin

    def values(self, pin: Pin, prefix: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
        """Each key that begins with `prefix`, and its sealed value, verified. The caller's code runs between reads.

        A damaged key may have moved just outside the range. Asking for the key at each end finds that, since
        `get` verifies the neighbours of a key that is absent.
        """
        start = prefix or b"\0"
        with pin.reading():
            self.get(start)
        while True:
            with pin.reading(), files.translated(self.path):
                batch = self.gate.inside[get_ident()].scan(start, prefix, _KEYS_A_READ)
                if not batch:
                    self.get(start)
                    return
            for key in batch:
                with pin.reading():
                    keys.unseal(key, value := self.get(key))
                    value = bytes(value)
                yield key, value
            start = batch[-1] + b"\0"

    # Writing

    @scope
    def connected(self) -> Iterator[Connection]:
        with Guard(self.gate.way_out(), self.gate.enter), files.translated(self.path):
            yield self._connect()

    @scope
    def locked(self, timeout: float | None) -> Iterator[None]:
        """Hold the writer lock."""
        with self.connected() as connection:
            connection.require_in_place()
            if not connection.writable:
                raise ReadOnly(f"{self.path} cannot be written by this user; check its permissions")
        with writer_lock(self.path, timeout):
            self._grow(Connection.has_panicked, 0)
            with self.connected() as connection:
                connection.require_in_place()
                connection.recover()
                files.discard(os.path.join(self.path, files.UNFINISHED))  # A killed compaction leaves one.
            yield

    def make_room(self, extra: int) -> bool:
        """For the holder of the writer lock. Returns whether the map moved, which ends every pointer into it."""
        before = self._connection
        self._grow(partial(Connection.lacks_room, extra=extra), extra)
        return self._connection is not before

    def _grow(self, is_needed: Callable[[Connection], bool], extra: int) -> None:
        with self.connected() as connection:
            if not is_needed(connection):
                return
        if self.gate.holds_this_thread():  # This is a signal handler, and the read that it interrupted needs the map.
            raise Busy(f"{self.path} must be mapped afresh, which cannot be done inside another read; try again")
        with self._pins.drained(), self.gate.paused(), self.connected() as connection:
            if is_needed(connection):  # Another thread may have seen to it meanwhile.
                connection.require_in_place()
                why = "was reopened after a failed write" if connection.has_panicked() else "outgrew its memory map"
                self._disconnect(SnapshotExpired(f"the index {why}; take a new snapshot"))
                self._connect(extra)

    @scope
    def alone(self) -> Iterator[None]:
        """For the holder of the writer lock: refuses unless no other process and no snapshot has the file."""
        with self.gate.paused(), self.connected() as connection:
            if self._pins:
                raise Busy(f"a snapshot of {self.path}, or a walk over it, is open; close it first")
            with Guard(partial(self._admit_others, connection)):
                connection.exclude_others()
                yield

    def install(self) -> None:
        """For the holder of the writer lock: puts the unfinished file in place of the one in use."""
        with self.alone():
            if system.CAN_REPLACE_OPEN_FILES:
                return files.install(self.path)
            self._disconnect(SnapshotExpired("the index was compacted; take a new snapshot"))
            try:
                files.install(self.path)
            except PermissionError as error:  # With our lock gone, it is the system that looks for others.
                raise open_elsewhere(self.path) from error

    def _admit_others(self, connection: Connection) -> None:
        if self._connection is connection and connection.is_at(self.path):
            connection.share()
        else:
            self._disconnect(SnapshotExpired("the index was compacted; take a new snapshot"))

    # Connecting and closing

    def serves(self, path: str) -> bool:
        """Whether the index at `path` is this one. If it has been moved there, that becomes its path."""
        if self._connection is None and path != self.path:
            return False
        try:
            with self.connected() as connection:
                found = connection.is_at(path)
                if found and not connection.is_at(self.path):
                    connection.place_at(path)
                    self.path, self._refusal, _known[path] = path, None, self
                return found
        except (Closed, IndexNotFound):
            return False

    @scope
    def forking(self) -> Iterator[None]:
        """No thread may be inside LMDB: the child would wait for it for ever."""
        with self.gate.paused():
            if self._connection is not None and not self._connection.is_at(self.path):
                self._refusal = partial(gone, self.path)
            yield

    def start_afresh(self) -> None:
        """In a forked child. Transactions go first: closing would abort them, and free the parent's reader slots."""
        self.gate.inside.clear()
        self._pins.forget_threads()
        self._disconnect(SnapshotExpired("a snapshot does not pass to a forked process; take a new snapshot"))

    def close(self) -> None:
        with self.gate.paused():
            self._refusal = partial(Closed, CLOSED)
            self._disconnect(Closed(CLOSED))

    def _connect(self, extra: int = 0) -> Connection:
        with Locked(self._connecting):
            if self._connection is None:
                if self._refusal is not None:
                    raise self._refusal()
                connection = Connection(self.path)
                attempt(partial(self._adopt, connection, extra), connection.close)
            assert self._connection is not None
            return self._connection

    def _adopt(self, connection: Connection, extra: int) -> None:
        self._open(connection, extra)
        seen, found = self._seen, connection.manifest
        if seen is not None and found.settings == seen.settings:
            found = found._replace(settings=seen.settings)  # Readers tell by its identity that nothing has changed.
        elif seen is not None and found.settled <= seen.commit:  # No reindex explains it, so it is another index.
            self._refusal = partial(gone, self.path)
            raise self._refusal()
        self._seen, _known[connection.identity] = found, self
        self._connection = connection

    def _open(self, connection: Connection, extra: int) -> None:
        """LMDB creates a data file that it does not find, so an index deleted just then leaves a blank one."""
        file = os.path.join(self.path, files.DATA)
        before = files.identity(file)
        try:
            connection.open(extra)
        except (lmdb.Error, Error, OSError) as error:
            if before in (None, files.identity(file)):
                raise
            files.discard_blank(self.path)
            raise gone(self.path) from error

    @uninterrupted
    def _disconnect(self, reason: Error) -> None:
        """Ends every pin, and every pointer into the map. The gate must be paused."""
        self._pins.end(reason)
        self._latest = 0, None
        if self._connection is not None:
            self._connection.close()
        self._connection = None
