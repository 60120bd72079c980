"""Knows which threads are using LMDB's memory, so that it is never unmapped under one."""

import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from threading import get_ident
from typing import Any

from ..kernel.base.guards import Guard, Locked, scope


class Gate:
    """Entering takes no lock. Users' code never runs inside, so a pause waits for bounded work only."""

    def __init__(self) -> None:
        self.inside: dict[int, Any] = {}  # Each thread's transaction is here, and nowhere else.
        self._paused = False
        self._pause = threading.RLock()

    def way_out(self) -> Callable[[], object]:
        """Gives what undoes this thread's next `enter`. Reads can nest, since a signal handler may make one."""
        thread = get_ident()
        if thread in self.inside:
            return partial(self.inside.__setitem__, thread, self.inside[thread])
        return partial(self.inside.pop, thread, None)

    def enter(self) -> int:
        """Returns this thread's key in `inside`. One that is inside already must not wait for a pause."""
        thread = get_ident()
        if thread not in self.inside:
            self.inside[thread] = None
            if self._paused:
                del self.inside[thread]
                with Locked(self._pause):
                    self.inside[thread] = None
        return thread

    def holds_this_thread(self) -> bool:
        return get_ident() in self.inside

    @scope
    def paused(self) -> Iterator[None]:
        """Keeps every other thread out."""
        with Locked(self._pause), Guard(partial(setattr, self, "_paused", self._paused)):
            self._paused = True
            while set(self.inside) - {get_ident()}:
                time.sleep(0.0005)
            yield
