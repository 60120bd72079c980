"""LMDB allows a process one environment a file, so handles share them, and a fork starts them afresh."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ..errors import Closed
from . import files
from .environment import CLOSED, Environment

_lock = threading.RLock()  # the collector may release a handle while this thread holds it
_users: dict[Environment, int] = {}  # in order of opening
_forking = ExitStack()


def acquire(path: str) -> Environment:
    with _lock, files.translated(path):
        status = files.require_index(path)
        same = (shared for shared in list(_users) if os.path.samestat(shared.file_status, status))
        environment = next(same, None) or Environment(path)
        _users[environment] = _users.get(environment, 0) + 1
        return environment


@contextmanager
def sharing(environment: Environment) -> Iterator[None]:
    """Keeps it open for a long job, even if its handles are closed meanwhile."""
    with _lock:
        if environment not in _users:
            raise Closed(CLOSED)
        _users[environment] += 1
    try:
        yield
    finally:
        release(environment)


def release(environment: Environment) -> None:
    with _lock:
        _users[environment] -= 1
        if not _users[environment]:
            del _users[environment]
            environment.close()


def in_order(environments: list[Environment]) -> list[Environment]:
    """The order in which to enter several at once, so as not to deadlock with a fork."""
    return [environment for environment in list(_users) if environment in environments]


def _before_fork() -> None:
    """No thread may be inside LMDB: the child would wait for it for ever."""
    _lock.acquire()
    for environment in list(_users):
        _forking.enter_context(environment.gate.paused())


def _after_fork() -> None:
    _forking.close()
    _lock.release()


def _after_fork_in_child() -> None:
    try:
        for environment in list(_users):
            environment.after_fork()
    finally:
        _after_fork()


os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child)
