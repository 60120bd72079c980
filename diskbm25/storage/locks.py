"""Locks between processes. The system releases them when their holder dies."""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from threading import get_ident

from .. import system
from ..errors import Busy, StorageError
from ..kernel.base.guards import Descriptor, Guard, scope, uninterrupted

WRITER_LOCK = "writer.lock"

_holders: dict[Descriptor, tuple[str, int]] = {}  # each open writer lock's index and thread


def try_lock(descriptor: Descriptor) -> bool:
    try:
        return system.lock(descriptor, exclusive=True, wait=False)
    except OSError as error:
        raise StorageError(f"cannot lock the index: {error}. Keep it on a local file system") from error


@scope
def writer_lock(path: str, timeout: float | None, while_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """One writer at a time. LMDB's own lock has no timeout, ignores Ctrl-C and lasts one transaction."""
    holder = path, get_ident()
    if holder in list(_holders.values()):
        raise Busy(f"this thread already has a writer open on {path}; use that, or leave it first")
    try:
        descriptor = Descriptor(os.path.join(path, WRITER_LOCK), os.O_RDONLY | os.O_CREAT)
    except OSError as error:
        raise StorageError(f"cannot lock {path}: {error}. Check its permissions") from error
    with Guard(partial(_release, descriptor)):
        _holders[descriptor] = holder
        _wait(descriptor, path, timeout, while_waiting)
        yield


def _release(descriptor: Descriptor) -> None:
    if descriptor in _holders:  # A forked child has none, and must not unlock its parent's.
        system.unlock(descriptor)  # Closing is not enough while a new child has a copy.
        del _holders[descriptor]
    descriptor.close()


def _wait(descriptor: Descriptor, path: str, timeout: float | None, meanwhile: Callable[[], None]) -> None:
    started = time.monotonic()
    while not try_lock(descriptor):
        if timeout is not None and time.monotonic() - started >= timeout:
            raise Busy(
                f"another writer has held {path} for the whole timeout of {timeout:g} s; "
                "try again when it has finished, or give a longer timeout"
            )
        meanwhile()
        time.sleep(0.002)


@uninterrupted
def _close_inherited() -> None:
    """A child would otherwise hold its killed parent's lock for as long as it lived."""
    for descriptor in _holders:
        descriptor.close()
    _holders.clear()


system.at_fork(after_in_child=_close_inherited)
