"""On macOS, LMDB's two locks are semaphores, and one that a killed process held is never given back.

On Linux and Windows the system frees such a lock, and LMDB mends what its holder left. This does the same by hand.
"""

import os
import re
import struct
import time
from contextlib import suppress

from .. import system
from ..kernel.base.guards import Descriptor, Guard

_NAMES = re.compile(rb"(/MDBr[^\0]+)\0.*?(/MDBw[^\0]+)\0", re.DOTALL)
_HEAD_BYTES = 256
_LAST_COMMIT, _LAST_COMMIT_OFFSET = struct.Struct("=Q"), 40  # in LMDB's lock file
_PRESUMED_DEAD_SECONDS = 2.0  # A live process holds the readers' semaphore for microseconds.


class Semaphores:
    """An open index's two semaphores. Close this after LMDB, since closing the lock file drops LMDB's locks."""

    def __init__(self, lock_file: str) -> None:
        self._file = Descriptor(lock_file, os.O_RDWR | os.O_CREAT)
        self._readers: system.Semaphore | None = None
        self._writers: system.Semaphore | None = None

    def open(self) -> None:
        """Finds those that the lock file names now. LMDB makes new ones whenever it is the first to open the file.

        A build of LMDB that has other locks leaves no names, and then there is nothing to do.
        """
        self._close_semaphores()
        if names := _NAMES.search(system.read_at(self._file.fileno(), _HEAD_BYTES, 0)):
            with suppress(FileNotFoundError, PermissionError):  # They are gone, or are another user's.
                self._readers = system.Semaphore(names[1])
                self._writers = system.Semaphore(names[2])

    def close(self) -> None:
        self._close_semaphores()
        self._file.close()

    def _close_semaphores(self) -> None:
        opened, self._readers, self._writers = (self._readers, self._writers), None, None
        for semaphore in filter(None, opened):
            semaphore.close()

    def free_writers(self, last_commit: int) -> None:
        """Frees LMDB's write lock. The caller holds our writer lock, so any other holder of LMDB's must be dead.

        The dead one may have written its commit's header without noting that in the lock file. The next transaction
        would then reuse pages that the header leads to.
        """
        if self._writers is None:
            return
        if not self._writers.try_take():
            os.lseek(self._file.fileno(), _LAST_COMMIT_OFFSET, os.SEEK_SET)
            os.write(self._file.fileno(), _LAST_COMMIT.pack(last_commit))
        self._writers.give()

    def free_readers(self, data_file: str) -> None:
        """Frees the lock of the readers' table, before each use. A dead holder has left nothing to mend."""
        if self._readers is None:
            return
        if self._readers.try_take():
            return self._readers.give()
        turn = Descriptor(data_file, os.O_RDONLY)  # Two who gave up waiting together would give it back twice.
        with Guard(turn.close):
            system.lock(turn, exclusive=True, wait=True)
            deadline = time.monotonic() + _PRESUMED_DEAD_SECONDS
            while not self._readers.try_take() and time.monotonic() < deadline:
                time.sleep(0.0002)
            self._readers.give()
