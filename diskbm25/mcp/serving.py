"""Serves an index for as long as a client stays, and perhaps keeps it in step with a folder meanwhile."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

from .. import Busy, Index
from ..frontend.following import Followed
from ..frontend.watching import Watcher
from ..sources import load, read
from ..system import SIGNAL_SECONDS
from .running import start
from .tools import Opener, Tools

_INDEXING = "Indexing is under way, so some files may be missing or out of date. Ask again shortly."
_COMMIT_EVERY = 500  # A first build can then be searched as it grows, and a short visit's work is not lost.
_WAIT_SECONDS = 0.5  # It waits this long for another writer before it looks whether the client is still there.


class _ClientGone(Exception):
    """The client left while files were being read."""


def serve(opened: Opener) -> None:
    """Answers over standard input and output until the client leaves. `opened` gives the index for one call."""
    _wait_for(start(Tools(opened, lambda: None)))


def serve_folder(
    opened: Opener, index: Index, folder: str, reading: Mapping[str, Any], warn: Callable[[str], object]
) -> None:
    """Does what `serve` does, from the start, while `index` catches up with a folder and then follows it."""
    is_current = threading.Event()
    conversation = start(Tools(opened, lambda: None if is_current.is_set() else _INDEXING))
    watcher = Watcher(Followed(index), folder, warn, reading)
    with suppress(_ClientGone):
        while not (is_current.is_set() or conversation.done()):
            with suppress(Busy):  # Another assistant's server may be at the same work.
                _build(index, folder, reading, conversation)
                watcher.catch_up()  # There is nothing left to read, but this names the files that were skipped.
                is_current.set()
    if is_current.is_set():
        with watcher.running():
            _wait_for(conversation)
    conversation.result()


def _wait_for(conversation: Future[None]) -> None:
    while not conversation.done():
        wait([conversation], SIGNAL_SECONDS)
    conversation.result()


def _build(index: Index, folder: str, reading: Mapping[str, Any], conversation: Future[None]) -> None:
    def raise_if_gone(_bytes: int) -> None:
        if conversation.done():
            raise _ClientGone

    corpus = read(folder, format="text", on_skip=lambda _: None, progress=raise_if_gone, **reading)
    load(index, corpus, commit_every=_COMMIT_EVERY, timeout=_WAIT_SECONDS)
