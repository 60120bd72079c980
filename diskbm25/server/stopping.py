"""How signals end a process of the server."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NoReturn

from .. import system
from . import limits

STOPS = *system.stop_signals(), signal.SIGINT


@contextmanager
def stopping_by(stop: Callable[[], object]) -> Iterator[None]:
    """In the body, SIGTERM or SIGINT calls `stop`. The process then quits at a Ctrl-C, or when its grace runs out."""

    def begin_to_stop(*_: object) -> None:
        for number in system.stop_signals():
            signal.signal(number, signal.SIG_IGN)
        signal.signal(signal.SIGINT, lambda *_: _quit(128 + signal.SIGINT, "Interrupted."))
        system.set_alarm(limits.GRACE_SECONDS, lambda: _quit(0, "Warning: stopped before all of the work was finished"))
        restoring.pop_all()  # The handlers above stay until the process ends, so that no later signal raises.
        stop()

    with ExitStack() as restoring:
        for number in STOPS:
            restoring.callback(signal.signal, number, signal.signal(number, begin_to_stop))
        yield


def _quit(status: int, message: str) -> NoReturn:
    """Unwinding would wait for the threads. It is not needed, since a commit lands whole or not at all."""
    with suppress(ValueError):  # Only the main thread may do this.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    for worker in multiprocessing.active_children():
        worker.kill()
        worker.join()
    with suppress(OSError):
        os.write(2, f"{message}\n".encode())
    os._exit(status)
