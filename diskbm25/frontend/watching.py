"""Keeps an index in step with a folder."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any

from .. import Error, Index, system
from ..sources import Skipped, folders_to_watch, sync_folder
from .following import Followed
from .helpers import needs
from .remarks import gitignore_advice, skipped_lines

with needs("server"):
    import watchfiles

Warn = Callable[[str], object]

_GATHER_MS = 200  # A stream of changes is gathered for at most this long before a commit.
_IDLE_MS = 100
_RETRY_SECONDS = 0.5
_RESCAN_SECONDS = 60  # The system drops events when there are too many, and has none for network folders.
_POLL_SECONDS = 0.3
_POLL_REST = 4  # Polling rests this many times as long as it looks, so that a large folder does not take a core.
_BUILDER_SECONDS = 1  # Whoever made a new index gets this long to start filling it, with flags of their own.
# inotify follows links, gives up at the first unreadable folder, and would spend watches on folders that are left out.
_IS_RECURSIVE = system.WATCHES_TREES


class _Stopped(Exception):
    """The watch ended while files were being read."""


class Watcher:
    """Call `catch_up`, and then enter `running`. `reading` holds keywords of `sync_folder`, such as `exclude`."""

    def __init__(self, followed: Followed, folder: str, warn: Warn, reading: Mapping[str, Any]) -> None:
        self._followed, self._folder, self._warn, self._reading = followed, folder, warn, reading
        self._stop = threading.Event()
        self._synced: Index | None = None
        self._reported: set[Skipped] = set()
        self._trouble = ""

    def catch_up(self, changed: set[str] | None = None) -> None:
        """Syncs these paths, or the whole folder. An index that it has not met gets all of it, and the flags."""
        index, skipped = self._followed.current(), list[Skipped]()
        if is_new := index is not self._synced:
            if self._synced is not None:
                self._stop.wait(_BUILDER_SECONDS)
            changed = None
        reading = self._reading if is_new else {}
        loaded = sync_folder(
            index, self._folder, changed, on_skip=skipped.append, progress=self._raise_if_stopped, **reading
        )
        for line in skipped_lines(each for each in skipped if each not in self._reported):
            self._warn(f"skipped {line}")
        if is_new and loaded.ignore_file:
            self._warn(gitignore_advice(loaded.ignore_file))
        self._synced, self._reported = index, {*skipped, *(() if changed is None else self._reported)}

    @contextmanager
    def running(self) -> Iterator[None]:
        """Watches on a thread of its own."""
        # It is a daemon, so that the process still ends if a signal cuts the cleaning up short.
        thread = threading.Thread(target=self._run, name="diskbm25-watch", daemon=True)
        try:
            thread.start()  # This waits for the thread, so a signal may well land here.
            yield
        finally:
            self._stop.set()
            if thread.is_alive():
                thread.join()

    def _run(self) -> None:
        """Outlasts a busy index, a full disk and a folder that is away for a while."""
        with suppress(_Stopped):
            while not self._stop.is_set():
                try:
                    self._follow()
                except (Error, OSError, RuntimeError) as error:  # The last is watchfiles' own.
                    self._complain(f"cannot keep up with {self._folder}, and will keep trying: {error}")
                    self._stop.wait(_RETRY_SECONDS)

    def _follow(self) -> None:
        """Follows events until told to stop, or until there are other folders to watch."""
        watched = self._folders()
        events = watchfiles.watch(
            *([os.path.realpath(self._folder)] if _IS_RECURSIVE else watched),
            recursive=_IS_RECURSIVE,
            watch_filter=None,
            debounce=_GATHER_MS,
            rust_timeout=_IDLE_MS,
            yield_on_timeout=True,
            stop_event=self._stop,
            ignore_permission_denied=_IS_RECURSIVE,  # It hides every failure to watch, and not only that one.
        )
        with closing(events):
            try:
                changes: set[tuple[watchfiles.Change, str]] | None = next(events, None)
            except FileNotFoundError:  # A sub-folder has gone since it was listed.
                self.catch_up()
                return
            except (OSError, RuntimeError, UnicodeError) as error:
                self._poll(error)
                return
            rescan_at = 0.0  # The first rescan is for what changed before the watch began.
            while changes is not None:
                if paths := {path for _, path in changes}:
                    self.catch_up(paths)
                if self._may_be_removed(watched, changes):
                    return
                if is_due := time.monotonic() >= rescan_at or self._followed.current() is not self._synced:
                    self.catch_up()
                    rescan_at, self._trouble = time.monotonic() + _RESCAN_SECONDS, ""
                if (is_due or self._may_have_moved(watched, paths)) and self._folders() != watched:
                    return
                changes = next(events, None)

    def _poll(self, cause: Exception) -> None:
        """Does without events for a while. The system may have watches to spare after that."""
        advice = " (to have events, raise the sysctl fs.inotify.max_user_watches or max_user_instances)"
        self._complain(f"polling {self._folder}, which cannot be watched: {cause!s:.80}{advice * (not _IS_RECURSIVE)}")
        until, rest = time.monotonic() + _RESCAN_SECONDS, 0.0
        while not self._stop.wait(rest) and time.monotonic() < until:
            started = time.thread_time()
            self.catch_up()
            rest = min(max(_POLL_SECONDS, _POLL_REST * (time.thread_time() - started)), until - time.monotonic())

    def _folders(self) -> dict[str, int]:
        """Gives the inode of each folder to watch. A watch belongs to that, and not to the path."""
        folders = {}
        for path in folders_to_watch(self._followed.current(), self._folder):
            with suppress(FileNotFoundError):
                folders[path] = os.stat(path).st_ino
        return folders

    def _may_be_removed(self, watched: dict[str, int], changes: set[tuple[watchfiles.Change, str]]) -> bool:
        """A folder that is removed and made again may get the same inode, but has lost its watch.

        On Windows, a removed folder stays, empty, until its watch ends, and no other can take its name meanwhile.
        """
        deleted = {path for change, path in changes if change == watchfiles.Change.deleted}
        return bool(deleted) and (not deleted.isdisjoint(watched) or not os.listdir(self._folder))

    def _may_have_moved(self, watched: dict[str, int], paths: set[str]) -> bool:
        if watched.get(os.path.realpath(self._folder)) != os.stat(self._folder).st_ino:
            return True
        return any(os.path.isdir(path) or os.path.basename(path) == ".gitignore" for path in paths)

    def _raise_if_stopped(self, _: int) -> None:
        if self._stop.is_set():
            raise _Stopped

    def _complain(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._warn(trouble)
        self._trouble = trouble
