"""Commits kept readable from one read to the next, for snapshots and long walks."""

import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import partial
from threading import get_ident
from typing import Any, NoReturn, TypeVar

from .. import tuning
from ..errors import Busy, SnapshotExpired
from ..kernel.base.guards import Guard, Locked, scope
from ..schema.settings import Settings
from .connection import Connection
from .files import READER_SLOTS
from .gate import Gate
from .segment import View
from .transaction import Transaction

# A process that leaks snapshots must not fill the reader table: nobody could then open the index, even to clear it.
MOST_PINS = READER_SLOTS // 4
_POLL_SECONDS = 0.002

_Result = TypeVar("_Result")


def outlasting_growth(call: Callable[[], _Result]) -> _Result:
    """Makes a call again if the pin that it took has expired. The map grows severalfold, so this soon ends."""
    while True:
        with suppress(SnapshotExpired):
            return call()


class _Shared:
    """LMDB lets one thread at a time use a transaction."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._turn = threading.Lock()

    def get(self, key: bytes) -> Any:
        with Locked(self._turn):
            return self._transaction.get(key)

    def read_ahead(self, key: bytes, count: int) -> None:
        self._transaction.read_ahead(key, count)  # It asks nothing of LMDB, so it needs no turn.

    def scan(self, start: bytes, prefix: bytes, most: int) -> list[bytes]:
        with Locked(self._turn):
            return self._transaction.scan(start, prefix, most)


class Pin:
    """Keeps one read going: `with pin.reading() as view:`, later and from any thread."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._held: tuple[Connection, View, _Shared] | None = None
        self.reason: Exception | None = None  # why it has ended

    @property
    def is_open(self) -> bool:
        return self._held is not None

    @property
    def settings(self) -> Settings:
        return (self._held or self._refuse())[1].settings

    def keep(self, connection: Connection, view: View) -> None:
        """Takes over the read that this thread is in."""
        self.reason, self._held = None, (connection, view, _Shared(self._gate.inside[get_ident()]))

    def reading(self) -> AbstractContextManager[View]:
        return Guard(self._gate.way_out(), self._begin)

    def _begin(self) -> View:
        thread = self._gate.enter()
        connection, view, self._gate.inside[thread] = self._held or self._refuse()
        connection.require_whole()
        return view

    def end(self, reason: Exception | None) -> None:
        """Reads under way finish, and later ones raise `reason`."""
        self.reason, self._held = reason, None

    def _refuse(self) -> NoReturn:
        assert self.reason is not None
        raise type(self.reason)(*self.reason.args)


class Pins:
    """An environment's open pins. One that is dropped ends by itself."""

    def __init__(self) -> None:
        self._pins: weakref.WeakValueDictionary[int, Pin] = weakref.WeakValueDictionary()
        self._growers: set[int] = set()  # the threads that are waiting to grow the map

    def __bool__(self) -> bool:
        return bool(self._open())

    def take(self, pin: Pin, start: Callable[[], None]) -> None:
        """Starts a pin at a moment from which it will get its full grace before the map grows."""
        if len(self._pins) >= MOST_PINS and len(self._open()) >= MOST_PINS:
            raise Busy(f"this process has {MOST_PINS} snapshots of the index open; close some snapshots")
        self._pins[id(pin)] = pin
        while True:
            while self._is_growing():
                time.sleep(_POLL_SECONDS)
            start()
            # A grower announces itself before it looks for pins, so if none has by now, it will see this one.
            if not self._is_growing() and pin.is_open:
                return
            pin.end(None)

    def end(self, reason: Exception) -> None:
        for pin in self._open():
            pin.end(reason)

    @scope
    def drained(self) -> Iterator[None]:
        """Gives open pins a while to end before the map grows, and holds new ones back until it has."""
        with Guard(partial(self._growers.discard, get_ident())):
            self._growers.add(get_ident())
            deadline = time.monotonic() + tuning.snapshot_grace_seconds
            while self and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
            yield

    def forget_threads(self) -> None:
        """For a forked child, which has none of its parent's other threads."""
        self._growers.clear()

    def _is_growing(self) -> bool:
        return bool(self._growers - {get_ident()})

    def _open(self) -> list[Pin]:
        pins = (reference() for reference in self._pins.valuerefs())  # A copy, since other threads add and drop pins.
        return [pin for pin in pins if pin is not None and pin.is_open]
