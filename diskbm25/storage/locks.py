"""Locks between processes. The system releases them when their holder dies."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident

from ..errors import Busy, StorageError

WRITER_LOCK = "writer.lock"

_holders: dict[int, tuple[str, int]] = {}  # each open writer lock's index and thread, by descriptor


def try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError as error:
        raise StorageError(f"cannot lock the index: {error}. Keep it on a local file system") from error
    return True


@contextmanager
def writer_lock(path: str, timeout: float | None) -> Iterator[None]:
    """One writer at a time. LMDB's own lock has no timeout, ignores Ctrl-C and lasts one transaction."""
    holder, process = (path, get_ident()), os.getpid()
    if holder in list(_holders.values()):
        raise Busy(f"this thread already has a writer open on {path}; use that, or leave it first")
    try:
        descriptor = os.open(os.path.join(path, WRITER_LOCK), os.O_RDONLY | os.O_CREAT, 0o666)
    except OSError as error:
        raise StorageError(f"cannot lock {path}: {error}. Check its permissions") from error
    try:
        _holders[descriptor] = holder
        _wait(descriptor, path, timeout)
        yield
    finally:
        if process == os.getpid():
            try:
                fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough while a new child has a copy
            finally:
                del _holders[descriptor]
                os.close(descriptor)


def _wait(descriptor: int, path: str, timeout: float | None) -> None:
    started = time.monotonic()
    while not try_lock(descriptor, fcntl.LOCK_EX):
        if timeout is not None and time.monotonic() - started >= timeout:
            raise Busy(
                f"another writer has held {path} for the whole timeout of {timeout:g} s; "
                "try again when it has finished, or give a longer timeout"
            )
        time.sleep(0.002)


def _close_inherited() -> None:
    """Or a child would hold its killed parent's lock for as long as it lived."""
    while _holders:
        os.close(_holders.popitem()[0])


os.register_at_fork(after_in_child=_close_inherited)
