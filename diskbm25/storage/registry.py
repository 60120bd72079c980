"""LMDB allows a process one environment a file, so handles share them, and a fork starts them afresh."""

import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ..errors import Closed
from .environment import CLOSED, Environment

_lock = threading.Lock()
_users: dict[Environment, int] = {}  # in order of opening
_released: deque[Environment] = deque()  # not yet taken off that count
_forking = ExitStack()


def acquire(path: str) -> Environment:
    with _locked():
        environment = next((shared for shared in _users if shared.serves(path)), None) or Environment(path)
        _users[environment] = _users.get(environment, 0) + 1
        return environment


def release(environment: Environment) -> None:
    """The collector and signal handlers call this too, whatever the thread holds, so it waits for no lock."""
    _released.append(environment)
    _settle()


@contextmanager
def opened(path: str) -> Iterator[Environment]:
    """Unlike `release`, leaving waits until it is closed, if nobody else uses it. Its file may then be moved."""
    environment = acquire(path)
    try:
        yield environment
    finally:
        _released.append(environment)
        with _locked():
            _close_unused()


@contextmanager
def sharing(environment: Environment) -> Iterator[None]:
    """Keeps it open for a long job, even if its handles are closed meanwhile."""
    with _locked():
        if environment not in _users:
            raise Closed(CLOSED)
        _users[environment] += 1
    try:
        yield
    finally:
        release(environment)


def in_order(environments: list[Environment]) -> list[Environment]:
    """The order in which to enter several at once, so as not to deadlock with a fork."""
    return [environment for environment in list(_users) if environment in environments]


@contextmanager
def _locked() -> Iterator[None]:
    try:
        with _lock:
            yield
    finally:
        _settle()


def _settle() -> None:
    """Close what nobody uses. If another has the lock, it does so on leaving."""
    while _released and _lock.acquire(blocking=False):
        try:
            _close_unused()
        finally:
            _lock.release()


def _close_unused() -> None:
    while _released:
        _users[_released.pop()] -= 1
    for environment, users in list(_users.items()):
        if not users and not environment.gate.holds_this_thread():  # a signal handler, in a search
            del _users[environment]
            environment.close()


def _before_fork() -> None:
    _forking.enter_context(_locked())
    for environment in _users:
        _forking.enter_context(environment.forking())


def _after_fork() -> None:
    _forking.pop_all().close()  # emptied first: once the lock is free, another thread may fork


def _after_fork_in_child() -> None:
    try:
        for environment in _users:
            environment.start_afresh()
    finally:
        _after_fork()


os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child)
