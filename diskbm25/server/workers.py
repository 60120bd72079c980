"""Several processes behind one socket, since each is bound by one core of Python."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from socket import socket

from .. import Error
from .stopping import STOPS, stopping_by

Server = AbstractContextManager[Callable[[], object]]  # gives what runs it until it is signalled


@contextmanager
def forked(count: int, make_server: Callable[[], Server], listening: socket) -> Iterator[Callable[[], object]]:
    """A `Server` that runs `count` others. It ends when any of them does, and they end when this process does."""
    workers: list[BaseProcess] = []
    stopping = False

    def stop() -> None:
        nonlocal stopping
        stopping = True
        for worker in workers:
            worker.terminate()

    def run() -> None:
        wait([worker.sentinel for worker in workers])
        if not stopping:
            raise Error("a worker process ended, so the server has stopped; start it again")

    signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)  # in each process, until it has its own handlers
    with stopping_by(stop):
        try:
            for _ in range(count):
                worker = multiprocessing.get_context("fork").Process(target=_work, args=[make_server])
                worker.start()
                workers.append(worker)
            listening.close()  # or connections would go on queueing after the workers had stopped taking them
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)
            yield run
        finally:
            stop()
            for started in workers:
                started.join()


def _work(make_server: Callable[[], Server]) -> None:
    threading.Thread(target=_stop_after_parent, name="diskbm25-orphan", daemon=True).start()
    with make_server() as run:
        # A terminal sends Ctrl-C to every process. It stays blocked here, so that the parent alone counts them.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
        run()


def _stop_after_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
