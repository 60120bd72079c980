"""Locks between processes. The system releases them when their holder dies."""

import fcntl
import os
import time
from threading import get_ident

from ..errors import Busy

WRITER_LOCK = "writer.lock"

_holders: dict[int, tuple[str, int]] = {}  # each open writer lock's index and thread, by descriptor


def try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class WriterLock:
    """One writer at a time. LMDB's own lock has no timeout, ignores Ctrl-C and lasts one transaction."""

    def __init__(self, path: str, timeout: float | None) -> None:
        self._path, self._timeout = path, timeout

    def __enter__(self) -> None:
        if (self._path, get_ident()) in list(_holders.values()):
            raise Busy(f"this thread already has a writer open on {self._path}; use that, or leave it first")
        self._process = os.getpid()
        self._descriptor = os.open(os.path.join(self._path, WRITER_LOCK), os.O_RDWR | os.O_CREAT, 0o666)
        _holders[self._descriptor] = self._path, get_ident()
        try:
            self._wait()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        if self._process == os.getpid():
            del _holders[self._descriptor]
            os.close(self._descriptor)

    def _wait(self) -> None:
        started = time.monotonic()
        while not try_lock(self._descriptor, fcntl.LOCK_EX):
            if self._timeout is not None and time.monotonic() - started >= self._timeout:
                raise Busy(
                    f"another writer has held {self._path} for the whole timeout of {self._timeout:g} s; "
                    "try again when it has finished, or give a longer timeout"
                )
            time.sleep(0.002)


def _close_inherited() -> None:
    """Or a child would hold its parent's lock for as long as it lived."""
    while _holders:
        os.close(_holders.popitem()[0])


os.register_at_fork(after_in_child=_close_inherited)
