"""Reads files on every core, in processes of their own, and gives the outcomes in order.

`multiprocessing` would either fork a program that may have threads, or run its main module again. Nor can its pools
tell which job killed a worker.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue

from ... import system
from ..documents import reader_for
from ..options import Options
from .tree import Entry, Folder
from .worker import Job, Outcome, read_file

# A file gets this much time and memory, and more in proportion to its size.
SECONDS, _BYTES_A_SECOND = 60, 1 << 20
MEMORY, _MEMORY_A_BYTE = 2 << 30, 8

_LINK = Outcome([], "it is a link, which is not followed; to read what it leads to, give that as another input")
_LOCAL_BYTES = 64 << 10  # So little plain text is read in less time than a process takes to start.
_AHEAD_FILES, _AHEAD_BYTES = 256, 16 << 20  # Each worker may be so far ahead of the file that is awaited.
_TICK_NS = 20_000_000  # The system's clocks move in steps of less than this.
_WAKE_SECONDS = 0.1
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__package__}.worker import main; main(int(sys.argv[1]))"

_Reply = SimpleQueue[Outcome | None]  # None says that no worker could be started.


class Pool:
    """Workers start when they are first needed, and end at `close`."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Job, _Reply] | None] = SimpleQueue()
        self._workers: list[_Worker] = []
        self._can_start = not getattr(sys, "frozen", False)  # A frozen program's executable is not Python.

    def read(
        self, folder: Folder, entries: Sequence[Entry], options: Options, waiting: Callable[[], object]
    ) -> Iterator[tuple[Entry, Outcome]]:
        """`waiting` is called now and then during a slow file, and may raise."""
        files = [entry for entry in entries if not system.is_link(entry.status)]
        # A second edit within the clock's tick would leave a file's stamp as it is, so read only after that.
        if any(0 <= time.time_ns() - file.status.st_ctime_ns < _TICK_NS for file in files):
            time.sleep(_TICK_NS / 1e9)
        is_slight = sum(file.status.st_size for file in files) <= _LOCAL_BYTES
        is_local = is_slight and not any(reader_for(os.path.splitext(file.name)[1].lower()) for file in files)
        unsent, sent, ahead, cores = deque(files), deque[_Reply](), 0, system.cores()
        for entry in entries:
            if system.is_link(entry.status):
                yield entry, _LINK
                continue
            while unsent and not is_local and self._can_start and _has_room(len(sent), ahead, cores):
                file = unsent.popleft()
                sent.append(self._send(_job(folder, file, options), min(cores, len(sent) + 1)))
                ahead += file.status.st_size
            outcome = self._await(sent.popleft(), waiting) if sent else None
            ahead -= entry.status.st_size
            yield entry, outcome or read_file(_job(folder, entry, options))

    def close(self) -> None:
        workers, jobs, self._workers, self._jobs = self._workers, self._jobs, [], SimpleQueue()
        for worker in workers:
            worker.stop()
            jobs.put(None)
        for worker in workers:
            if worker.is_alive():
                worker.join()

    def _send(self, job: Job, workers: int) -> _Reply:
        if len(self._workers) < workers:
            self._workers.append(_Worker(self._jobs))
            self._workers[-1].start()
        reply = _Reply()
        self._jobs.put((job, reply))
        return reply

    def _await(self, reply: _Reply, waiting: Callable[[], object]) -> Outcome | None:
        while True:
            try:
                outcome = reply.get(timeout=_WAKE_SECONDS)
                break
            except Empty:
                waiting()
        if outcome is None and self._can_start:
            self._can_start = False
            warnings.warn(f"cannot start {sys.executable}, so files are read on one core with no limits", stacklevel=2)
        return outcome


class _Worker(threading.Thread):
    """Feeds one process, and starts another when a file has ended it."""

    def __init__(self, jobs: "SimpleQueue[tuple[Job, _Reply] | None]") -> None:
        super().__init__(name="diskbm25-read", daemon=True)
        self._jobs, self._stopping = jobs, False
        self._process: subprocess.Popen[bytes] | None = None
        self._held = ExitStack()

    def stop(self) -> None:
        self._stopping = True
        if process := self._process:
            process.kill()

    def run(self) -> None:
        try:
            while (task := self._jobs.get()) and not self._stopping:
                job, reply = task
                reply.put(self._read(job) if self._is_ready() else None)
        finally:
            self._end()

    def _is_ready(self) -> bool:
        if self._process is not None and self._process.poll() is None:
            return True
        self._end()
        try:
            self._start()
        except Exception:  # An embedded Python may have no executable, or one that is some other program.
            self._end()
            return False
        return True

    def _start(self) -> None:
        self._process = process = system.start_worker(
            lambda lifeline: [sys.executable, "-c", _START, str(lifeline), *map(str, sys.path)],
            self._held,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},  # Its buffers would count against the memory limit.
        )
        if self._stopping:
            process.kill()
        assert process.stdout
        pickle.load(process.stdout)

    def _read(self, job: Job) -> Outcome:
        process = self._process
        assert process and process.stdin and process.stdout
        started = time.monotonic()
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            outcome: Outcome = pickle.load(process.stdout)
        except Exception:  # The reply was cut short, or is too large to hold.
            self._end()
            if time.monotonic() - started >= job.seconds - _TICK_NS / 1e9:
                return Outcome(reason=f"reading it took over {job.seconds:,} seconds")
            return Outcome(reason="its reader crashed, so it is damaged or takes too much memory")
        return outcome

    def _end(self) -> None:
        self._process = None
        with suppress(OSError):  # A job may be left unsent in the pipe.
            self._held.close()


def _job(folder: Folder, file: Entry, options: Options) -> Job:
    size = file.status.st_size
    limits = SECONDS + size // _BYTES_A_SECOND, MEMORY + size * _MEMORY_A_BYTE
    return Job(folder.path_of(file.name), file.name, options, *limits)


def _has_room(files: int, size: int, cores: int) -> bool:
    return files < cores or (files < cores * _AHEAD_FILES and size < cores * _AHEAD_BYTES)
