"""LMDB allows a process one environment a file, so handles share them, and a fork starts them afresh."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial
from threading import get_ident

from .. import system
from ..errors import Closed
from ..kernel.base.guards import Guard, Locked, Scope, Together, scope, uninterrupted
from .environment import CLOSED, Environment, serving


class _Lease:
    """One user's claim on an environment. They are kept in a set and not counted, so ending one twice is harmless."""

    environment: Environment | None = None

    def open(self, path: str) -> Environment:
        with _locked():
            environment = self._claim(serving(path) or Environment(path))
            with environment.connected():
                return environment

    def share(self, environment: Environment) -> None:
        with _locked():
            if environment not in _leases:
                raise Closed(CLOSED)
            self._claim(environment)

    def end(self) -> None:
        """The collector and signal handlers call this too, whatever the thread holds, so it waits for no lock."""
        if self.environment is not None:
            _leases.get(self.environment, set()).discard(self)
            _released.append(self.environment)
            _settle()

    def end_and_wait(self) -> None:
        self.end()
        with _locked():
            _close_unused()

    def _claim(self, environment: Environment) -> Environment:
        self.environment = environment
        _leases.setdefault(environment, set()).add(self)
        return environment


_lock = threading.Lock()
_leases: dict[Environment, set[_Lease]] = {}  # in order of opening
_released: deque[Environment] = deque()  # They have lost a lease since they were last looked at.
_doubtful: set[Environment] = set()  # They have been looked at, and may still have to be closed.
_forks: dict[int, "Scope[None]"] = {}  # by thread


def leased(path: str) -> "Guard[Environment]":
    """The index at `path`, which stays open until the guard is closed or dropped."""
    lease = _Lease()
    return Guard(lease.end, partial(lease.open, path))


def opened(path: str) -> AbstractContextManager[Environment]:
    """As `leased`, but leaving waits until it is closed, if nobody else uses it. Its file may then be moved."""
    lease = _Lease()
    return Guard(lease.end_and_wait, partial(lease.open, path))


def sharing(environment: Environment) -> AbstractContextManager[None]:
    """Keeps it open for a long job, even if its handles are closed meanwhile."""
    lease = _Lease()
    return Guard(lease.end, partial(lease.share, environment))


def in_order(environments: list[Environment]) -> list[Environment]:
    """The order in which to enter several at once, so as not to deadlock with a fork."""
    return [environment for environment in list(_leases) if environment in environments]


@scope
def _locked() -> Iterator[None]:
    with Guard(_settle), Locked(_lock):
        yield


def _settle() -> None:
    """Close what nobody uses. If another has the lock, it does so on leaving."""
    while _released:
        with Locked(_lock, blocking=False) as ours:
            if not ours:
                return
            _close_unused()


@uninterrupted
def _close_unused() -> None:
    while _released:
        _doubtful.add(_released[0])
        _released.popleft()
    for environment in list(_doubtful):
        if not _leases.get(environment):
            if environment.gate.holds_this_thread():  # A signal handler has closed it in the middle of a search.
                continue
            environment.close()
            _leases.pop(environment, None)
        _doubtful.discard(environment)


@scope
def _forking() -> Iterator[None]:
    with _locked(), Together(environment.forking() for environment in _leases):
        yield


@uninterrupted
def _before_fork() -> None:
    _after_fork()  # An interrupted attempt may hold some of the locks.
    _forks[get_ident()] = _forking()
    _forks[get_ident()].__enter__()


@uninterrupted
def _after_fork() -> None:
    if get_ident() in _forks:
        _forks[get_ident()].close()
        del _forks[get_ident()]


@uninterrupted
def _after_fork_in_child() -> None:
    for environment in list(_leases):
        environment.start_afresh()
    _after_fork()
    _forks.clear()  # The other threads that were waiting to fork are gone.


system.at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child)
