"""Counts the threads that are using LMDB's memory, so that it is never unmapped under one."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import Any


class Gate:
    """Entering takes no lock. Users' code never runs inside, so a pause waits for bounded work only."""

    def __init__(self) -> None:
        # Each thread's transaction. An entry that Ctrl-C strands is mended by the thread's next visit.
        self.inside: dict[int, Any] = {}
        self._paused = False
        self._pause = threading.RLock()

    def enter(self) -> int:
        thread = get_ident()
        self.inside[thread] = None
        if self._paused:
            del self.inside[thread]
            with self._pause:
                self.inside[thread] = None
        return thread

    def leave(self) -> None:
        self.inside.pop(get_ident(), None)

    def holds_this_thread(self) -> bool:
        return get_ident() in self.inside

    @contextmanager
    def entered(self) -> Iterator[None]:
        try:
            self.enter()
            yield
        finally:
            self.leave()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Keeps every other thread out."""
        with self._pause:
            before, self._paused = self._paused, True
            try:
                while set(self.inside) - {get_ident()}:
                    time.sleep(0.0005)
                yield
            finally:
                self._paused = before
