"""Keeps an index in step with a folder."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import watchfiles

from .. import Error, Index
from ..sources import sync_folder

Warn = Callable[[str], object]

_GATHER_MS = 400  # the longest that a stream of changes is gathered for one commit
_IDLE_MS = 200
_RETRY_SECONDS = 0.5
_RESCAN_SECONDS = 60  # the system drops events when there are too many, and has none for network folders


def catch_up(index: Index, folder: str, warn: Warn, changed: set[str] | None = None) -> None:
    sync_folder(index, folder, changed, on_error=lambda bad: warn(f"skipped {bad}"))


@contextmanager
def watching(index: Index, folder: str, warn: Warn) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_Watcher(index, folder, warn, stop).run, name="diskbm25-watch")
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


class _Watcher:
    def __init__(self, index: Index, folder: str, warn: Warn, stop: threading.Event) -> None:
        self._index, self._folder, self._warn, self._stop = index, folder, warn, stop
        self._trouble = ""

    def run(self) -> None:
        """Outlasts a busy index, a full disk and a folder that is away for a while."""
        while not self._stop.is_set():
            try:
                self._follow()
            except (Error, OSError, RuntimeError) as error:  # the last is watchfiles' own
                if str(error) != self._trouble:
                    self._warn(f"cannot keep up with {self._folder}, and will keep trying: {error}")
                self._trouble = str(error)
                self._stop.wait(_RETRY_SECONDS)

    def _follow(self) -> None:
        """Until told to stop, or until another folder takes this one's place."""
        root, rescan_at = os.path.realpath(self._folder), 0.0
        watched = os.stat(root)
        for changes in watchfiles.watch(
            root,
            watch_filter=lambda _, path: os.path.dirname(path) != self._index.path,
            debounce=_GATHER_MS,
            rust_timeout=_IDLE_MS,
            yield_on_timeout=True,
            stop_event=self._stop,
            ignore_permission_denied=True,
        ):
            paths = {path for _, path in changes}
            if paths:
                catch_up(self._index, self._folder, self._warn, paths)
            if time.monotonic() >= rescan_at:  # the first time, for what changed before the watch began
                sync_folder(self._index, self._folder, on_error=lambda bad: None)  # they have been reported
                rescan_at, self._trouble = time.monotonic() + _RESCAN_SECONDS, ""
            # A folder that is removed and made again may get the same inode, but has lost its watch.
            if (watchfiles.Change.deleted, root) in changes or not os.path.samestat(watched, os.stat(self._folder)):
                return
