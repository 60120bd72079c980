"""Brings an index into step with a folder. Each file has a record, committed with its documents."""

import os
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ...errors import InvalidDocument
from ...index import Index
from ...textfiles.streams import BadInput
from ..corpus import Reading
from ..options import Record
from ..readers.pages import passage_id
from .tree import Folder

if TYPE_CHECKING:
    from ...indexing.writer import Writer

_FOLDER, _FILE = "diskbm25.folder:", "diskbm25.file:"
_REMEMBERED = "include", "exclude", "passages", "encoding"
_TICK_NS = 20_000_000  # of the clock that stamps files


class FolderSync:
    """Lists what differs when it is made, and reads only that.

    A file's record is {"stamp", "passages", "whole"}: what tells that it has changed, and which ids it has.
    """

    def __init__(
        self, index: Index, reading: Reading, folder: Folder, changed: Iterable[str] | None, reread: bool
    ) -> None:
        self._index, self._reading, self._folder, self._reread = index, reading, folder, reread
        self.files: Counter[str] = Counter()
        # Each root has a record, so that a merge of indexes whose folders clash keeps the evidence.
        prefix = f"{_FOLDER}{folder.name}\0"
        by_root = {name.removeprefix(prefix): options for name, options in index.records(prefix)}
        if others := [root for root in by_root if root != folder.root and os.path.exists(root)]:
            raise BadInput(
                f"the index has another {folder.name!r}, {others[0]}, whose ids would clash; "
                "give this one through a link with another name"
            )
        if folder.doubt and not by_root:
            raise folder.doubt
        given = {name: value for name in _REMEMBERED if (value := getattr(reading.options, name)) is not None}
        kept = {**by_root.get(folder.root, next(iter(by_root.values()), {})), **given}
        self._options = reading.options._replace(**kept)
        self._records: dict[str, Any] = {}
        if by_root != {folder.root: kept}:
            self._records = {**{prefix + root: None for root in by_root}, prefix + folder.root: kept}
        self._stale: list[str] = []
        self._pending: deque[tuple[str, os.stat_result]] = deque()
        self._unlisted: list[tuple[str, OSError]] = []
        names = {folder.name} if changed is None or self._records else set(filter(None, map(folder.name_of, changed)))
        for top in sorted(names):
            if not any(top[:end] in names for end in range(len(top)) if top[end] == "/"):
                self._compare(top)
        self.size = sum(status.st_size for _, status in self._pending)

    @property
    def done(self) -> bool:
        return not (self._pending or self._records or self._unlisted)

    def write(self, writer: "Writer", most: int | None) -> None:
        """Writes whole files, and stops once it has written `most` documents."""
        while self._unlisted:
            self._reading.unreadable(*self._unlisted.pop())
        writer.add(self._documents(most), on_error=self._refused)
        if self._stale:
            writer.delete(self._stale)
        for name, value in self._records.items():
            writer.set_record(name, value)
        self._stale, self._records = [], {}

    def _compare(self, top: str) -> None:
        known = {name.removeprefix(_FILE): state for name, state in self._index.records(f"{_FILE}{top}/")}
        if state := self._index.record(_FILE + top):
            known[top] = state
        for name, status in self._folder.walk(top, self._options, lambda *failure: self._unlisted.append(failure)):
            state = known.pop(name, None)
            if state is not None and state["stamp"] == self._stamp(status) and not self._reread:
                self.files["unchanged" if state["whole"] or state["passages"] is not None else "binary"] += 1
            else:
                self._pending.append((name, status))
        perhaps_there = tuple(f"{name}/" for name, _ in self._unlisted)
        for name, state in known.items():
            if not f"{name}/".startswith(perhaps_there):
                self._stale += _ids(name, state)
                self._records[_FILE + name] = None
                self.files["removed"] += 1

    def _stamp(self, status: os.stat_result) -> list[Any]:
        options = self._options
        return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, options.passages or 0, options.encoding]

    def _documents(self, most: int | None) -> Iterator[Record]:
        count = 0
        while self._pending and (most is None or count < most):
            name, status = self._pending.popleft()
            # A second edit within the clock's tick would leave the stamp as it is, so read only after that.
            if 0 <= (age := time.time_ns() - status.st_ctime_ns) < _TICK_NS:
                time.sleep((_TICK_NS - age) / 1e9)
            self._reading.advance(status.st_size)
            try:
                documents = self._reading.page(self._folder, name, self._options)
            except BadInput as bad:  # The file's documents stay, and the next run tries again.
                self._reading.fail(bad)
                continue
            self.files["binary" if documents is None else "read"] += 1
            split = bool(self._options.passages)
            self._state = self._records[_FILE + name] = {
                "stamp": self._stamp(status),
                "passages": len(documents) if split and documents is not None else None,
                "whole": bool(documents) and not split,
            }
            if before := self._index.record(_FILE + name):
                self._stale += set(_ids(name, before)).difference(_ids(name, self._state))
            yield from documents or ()
            count += len(documents or ())

    def _refused(self, error: InvalidDocument) -> None:
        self._state["stamp"] = None
        self._reading.fail(self._reading.blame(error))


def _ids(name: str, state: dict[str, Any]) -> list[str]:
    return [name] if state["whole"] else [passage_id(name, number + 1) for number in range(state["passages"] or 0)]
