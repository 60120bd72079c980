"""Commits kept readable from one read to the next, for snapshots and long walks."""

import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import Any, NoReturn

from .. import tuning
from ..errors import Busy
from .connection import Connection, scan_keys
from .files import READER_SLOTS
from .gate import Gate
from .segment import View

# A process that leaks snapshots must not fill the reader table: nobody could then open the index, even to clear it.
MOST_PINS = READER_SLOTS // 4
_POLL_SECONDS = 0.002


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
    """Keeps the read that this thread is in: `with pin as view:`, later and from any thread."""

    def __init__(self, gate: Gate, connection: Connection, view: View) -> None:
        self._gate, self._connection = gate, connection
        self._held: tuple[View, _Shared] | None = view, _Shared(gate.inside[get_ident()])
        self.reason: Exception | None = None  # why it has ended

    def __enter__(self) -> View:
        try:
            thread = self._gate.enter()
            view, self._gate.inside[thread] = self._held or self._refuse()
            self._connection.require_whole()
        except BaseException:
            self._gate.leave()
            raise
        return view

    def __exit__(self, *_: object) -> None:
        self._gate.leave()

    def end(self, reason: Exception) -> None:
        """Reads under way finish, and later ones raise `reason`."""
        self.reason, self._held = reason, None

    def _refuse(self) -> NoReturn:
        assert self.reason is not None
        raise type(self.reason)(*self.reason.args)


class Pins:
    """An environment's open pins. One that is dropped ends by itself."""

    def __init__(self) -> None:
        self._pins: weakref.WeakValueDictionary[int, Pin] = weakref.WeakValueDictionary()
        self._draining_until = 0.0  # a time rather than a lock, which a fork could leave held

    def __bool__(self) -> bool:
        return bool(self._open())

    def add(self, pin: Pin) -> Pin:
        self._pins[id(pin)] = pin
        return pin

    def admit(self) -> None:
        """Comes before a new pin, outside the gate."""
        while time.monotonic() < self._draining_until:
            time.sleep(_POLL_SECONDS)
        if len(self._pins) >= MOST_PINS and len(self._open()) >= MOST_PINS:
            raise Busy(f"this process has {MOST_PINS} snapshots of the index open; close some snapshots")

    def end(self, reason: Exception) -> None:
        for pin in self._open():
            pin.end(reason)

    @contextmanager
    def drained(self) -> Iterator[None]:
        """Gives open pins a while to end before the map grows, and holds new ones back."""
        self._draining_until = deadline = time.monotonic() + tuning.snapshot_grace_seconds
        try:
            while self and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
            yield
        finally:
            self._draining_until = 0.0

    def _open(self) -> list[Pin]:
        pins = (reference() for reference in self._pins.valuerefs())  # a copy: other threads add and drop pins
        return [pin for pin in pins if pin is not None and pin.reason is None]
