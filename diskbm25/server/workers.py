"""Several processes behind one socket, since each is bound by one core of Python."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from socket import socket

from .. import Error
from ..system import SIGNAL_SECONDS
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

    def wait_for(*others: Connection) -> None:
        while not (ready := wait([*others, *(worker.sentinel for worker in workers)], SIGNAL_SECONDS)):
            pass
        if ready != [*others] and not stopping:
            raise Error("a worker process ended, so the server has stopped; start it again")

    heard, said = multiprocessing.Pipe(duplex=False)
    signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)  # in each process, until it has its own handlers
    with heard, said, stopping_by(stop):
        try:
            for _ in range(count):
                worker = multiprocessing.get_context("fork").Process(target=_work, args=[make_server, said])
                worker.start()
                workers.append(worker)
            listening.close()  # or connections would go on queueing after the workers had stopped taking them
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)
            for _ in workers:  # The address is given only once each of them has the index open.
                wait_for(heard)
                if heard.poll():
                    heard.recv_bytes()
            yield wait_for
        finally:
            stop()
            for started in workers:
                started.join()


def _work(make_server: Callable[[], Server], ready: Connection) -> None:
    threading.Thread(target=_stop_after_parent, name="diskbm25-orphan", daemon=True).start()
    with make_server() as run:
        # A terminal sends Ctrl-C to every process. It stays blocked here, so that the parent alone counts them.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
        ready.send_bytes(b"")
        run()


def _stop_after_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
