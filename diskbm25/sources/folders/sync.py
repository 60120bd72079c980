"""Brings an index into step with a folder. Each file has a record, committed with its documents."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ...errors import InvalidDocument
from ...index import Index
from ..options import Record
from ..reading import Reading
from .history import FolderRecord, earlier_records, remembered
from .ledger import FILE, SKIPPED, State, ids_of, states_under, summary_of
from .patterns import IGNORE_FILE
from .tree import Entry, Folder
from .worker import Outcome, refused

if TYPE_CHECKING:
    from ...indexing.writer import Writer

_READERS = 2  # Raise this when more kinds of file can be read, so that those that seemed binary are tried again.


class FolderSync:
    """Compares a folder with its index when it is made. `write` then reads only the files that differ."""

    def __init__(
        self, index: Index, reading: Reading, folder: Folder, changed: Iterable[str] | None, reread: bool
    ) -> None:
        self._index, self._reading, self._folder, self._reread = index, reading, folder, reread
        self.files: Counter[str] = Counter()
        records = earlier_records(index, folder, reading.folder_names, may_replace=reread)
        if folder.doubt and not records:
            raise folder.doubt
        this = FolderRecord(folder.name, folder.root, remembered(records, reading.options))
        self._options = reading.options._replace(**this.options)
        self._records: dict[str, Any] = {}  # The next commit sets these, and None removes one.
        if records != [this]:
            self._records = {**{earlier.key: None for earlier in records}, this.key: this.options}
        self._stale: list[str] = []  # The next commit deletes these ids.
        self._pending: list[Entry] = []
        self._known_skips: list[tuple[str, Outcome]] = []
        self._latest: tuple[str, State] = "", {}  # This is the file whose documents are being added.
        # A folder that is new, has moved or has other options is compared whole, whatever is said to have changed.
        for top in [folder.name] if changed is None or self._records else self._tops(changed):
            self._compare(top)
        for name in {earlier.name for earlier in records} - {folder.name}:
            self._remove(states_under(index, name))
        self.size = sum(entry.status.st_size for entry in self._pending)
        self.ignore_file = folder.ignore_file if self._options.gitignore is None else None
        self._unread = len(self._pending)
        self._outcomes = reading.outcomes(folder, self._pending, self._options)

    @property
    def done(self) -> bool:
        return not (self._unread or self._records)

    def report(self) -> None:
        """Tells of what is passed over without being read. The plan may be made twice, so this is a step apart."""
        while self._known_skips:
            self._pass_over(*self._known_skips.pop(0))

    def write(self, writer: "Writer", most: int | None) -> None:
        """Writes whole files, and stops once it has written `most` documents."""
        self.report()
        writer.add(self._documents(most), on_error=self._refused)
        if self._stale:
            writer.delete(self._stale)
        for name, value in self._records.items():
            writer.set_record(name, value)
        self._stale, self._records = [], {}

    def _tops(self, changed: Iterable[str]) -> list[str]:
        """Gives the names to look at, none of which is under another. An ignore file stands for its whole folder."""
        names = set(filter(None, map(self._folder.name_of, changed)))
        if self._options.gitignore:
            names = {name.removesuffix(f"/{IGNORE_FILE}") for name in names}
        return [top for top in sorted(names) if names.isdisjoint(top[:end] for end, c in enumerate(top) if c == "/")]

    def _compare(self, top: str) -> None:
        """Sorts the files at or under `top` into those to read, those to leave and those that have gone."""
        known, unlisted = states_under(self._index, top), dict[str, OSError]()
        for entry in self._folder.walk(top, self._options, unlisted.__setitem__):
            state = known.pop(entry.name, None)
            if state is None or self._reread or not self._is_current(state, entry.status):
                self._pending.append(entry)
            elif "skipped" in state:
                self._known_skips.append((entry.name, Outcome(reason=state["skipped"])))
            else:
                self.files["binary" if "readers" in state else "unchanged"] += 1
        for name, error in unlisted.items():
            before, outcome = known.get(name), refused(name, error)
            self._note(name, before, {"stamp": None, **_kept(before), "skipped": outcome.reason})
            self._known_skips.append((name, outcome))
        perhaps_there = tuple(f"{name}/" for name in unlisted)  # What cannot be listed is not known to have gone.
        self._remove({name: state for name, state in known.items() if not f"{name}/".startswith(perhaps_there)})

    def _is_current(self, state: State, status: os.stat_result) -> bool:
        """Whether reading the file again would give what its record says."""
        if state["stamp"] != self._stamp(status):
            return False
        if "missing" in state:  # Its reader needs this module. The name is empty where it is not known.
            return bool(state["missing"]) and find_spec(state["missing"].partition(".")[0]) is None
        is_binary = not state["whole"] and state["passages"] is None and "skipped" not in state
        return not is_binary or state.get("readers") == _READERS

    def _stamp(self, status: os.stat_result) -> list[Any]:
        options = self._options
        return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, options.passages or 0, options.encoding]

    def _remove(self, states: dict[str, State]) -> None:
        for name, state in states.items():
            self._stale += ids_of(name, state)
            self._note(name, state, None)
            self.files["removed"] += bool(state["stamp"] or ids_of(name, state))

    def _note(self, name: str, before: State | None, after: State | None) -> None:
        """Has the next commit change a file's record.

        A skipped file has a second one, so that `skipped_files` need not read those of all the files.
        """
        if after != before:
            self._records[FILE + name] = after
            if "skipped" in (before or ()) or "skipped" in (after or ()):
                self._records[SKIPPED + name] = (after or {}).get("skipped")

    def _documents(self, most: int | None) -> Iterator[Record]:
        count = 0
        while self._unread and (most is None or count < most):
            (name, status), outcome = next(self._outcomes)
            self._unread -= 1
            before = self._index.record(FILE + name)
            state: State = {"stamp": None if outcome.error else self._stamp(status)}
            if outcome.reason is not None and outcome.documents is None:
                state |= _kept(before)
            else:
                ids = [document["id"] for document in outcome.documents or ()]
                self._stale += set(ids_of(name, before)).difference(ids)
                state |= summary_of(name, ids)
            if outcome.reason is not None:
                state["skipped"] = outcome.reason
                if outcome.missing is not None:
                    state["missing"] = outcome.missing
                self._pass_over(name, outcome)
            elif outcome.documents is None:
                state["readers"] = _READERS
                self.files["binary"] += 1
            else:
                state["passages"] = state["passages"] if outcome.documents else 0  # So it is not taken for binary.
                self.files["read"] += 1
            self._note(name, before, state)
            self._latest = name, state
            yield from outcome.documents or ()
            count += len(outcome.documents or ())

    def _refused(self, error: InvalidDocument) -> None:
        """Notes a file that the index refused. It gets no stamp, so the next run tries it: settings may change."""
        name, state = self._latest
        self._note(name, None, {**state, "stamp": None, "skipped": str(error)})
        self._pass_over(name, Outcome(reason=str(error), error=str(self._reading.blame(error))))

    def _pass_over(self, name: str, outcome: Outcome) -> None:
        self.files["skipped"] += self._reading.pass_over(name, outcome)


def _kept(before: State | None) -> State:
    """A file that cannot be read keeps the documents that it gave when it could be."""
    return {"whole": bool(before and before["whole"]), "passages": before and before["passages"]}
