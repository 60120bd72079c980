"""Writes inputs to an index."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from ..errors import InvalidArgument, InvalidDocument
from ..index import Index
from ..textfiles.streams import total_bytes
from .bookmark import Bookmark
from .corpus import Corpus, OnError, Reading, read
from .folders.sync import FolderSync
from .options import Record

if TYPE_CHECKING:
    from ..indexing.writer import Writer

Path = str | os.PathLike[str]


class Loaded(NamedTuple):
    """What one run did."""

    added: int
    replaced: int  # of those added, how many had the id of a document in the index or earlier in the input
    deleted: int  # because their files have gone or shrunk
    skipped: int  # bad records and files
    resumed: int  # records that an interrupted run had committed
    files_read: int  # these four count the files of folders
    files_unchanged: int
    files_removed: int
    files_binary: int
    absent_keys: tuple[str, ...]  # the index's fields and filters that no record had


def load(
    index: Index,
    corpus: Corpus,
    *,
    commit_every: int | None = None,
    restart: bool = False,
    memory_mb: float = 256,
    timeout: float | None = 30,
    on_start: Callable[[int | None], object] | None = None,
) -> Loaded:
    """Add what `read` gave, in one commit. Tables are read by the index's fields and filters, and folders are synced.

    With `commit_every`, a run that is interrupted resumes where it stopped. `restart` reads everything, unchanged files
    too. `on_start` is told how many bytes are left to read, or None if that is not known.
    """
    if not isinstance(corpus, Corpus):
        raise InvalidArgument(f"load takes what read returns, as in load(index, read(path)), not {corpus!r:.80}")
    if commit_every is not None and (not isinstance(commit_every, int) or commit_every < 1):
        raise InvalidArgument(f"commit_every must be a whole number of 1 or more, not {commit_every!r}")
    return _Run(index, corpus._reading, commit_every, None).run(restart, memory_mb, timeout, on_start)


def sync_folder(
    index: Index,
    folder: Path,
    changed: Iterable[Path] | None = None,
    *,
    include: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    passages: int | None = None,
    encoding: str | None = None,
    on_error: OnError | None = None,
    timeout: float | None = 30,
) -> Loaded:
    """Read a folder's new and changed files, and remove those that are gone, in one commit.

    With `changed`, only those files and folders are looked at. An option that is left out stays as it was last given.
    If nothing differs, no file is opened and no lock is taken.
    """
    options = {"include": include, "exclude": exclude, "passages": passages, "encoding": encoding}
    reading = read(folder, format="text", on_error=on_error, progress=None, **options)._reading
    if isinstance(changed, str | os.PathLike):
        changed = [changed]
    paths = None if changed is None else [os.fspath(path) for path in changed]
    return _Run(index, reading, None, paths).run(timeout=timeout)


class _Run:
    def __init__(self, index: Index, reading: Reading, batch: int | None, changed: list[str] | None) -> None:
        self._index, self._reading, self._batch, self._changed = index, reading, batch, changed
        settings = index.settings
        reading.options = reading.options._replace(
            fields=list(settings.fields), filters={**reading.options.filters, **settings.filters}
        )
        self._bookmark = Bookmark(index, reading)
        self._absent = {*settings.fields, *settings.filters}
        self._counts: Counter[str] = Counter()
        self._position = 0

    def run(
        self,
        restart: bool = False,
        memory_mb: float = 256,
        timeout: float | None = 30,
        on_start: Callable[[int | None], object] | None = None,
    ) -> Loaded:
        index, reading, counts = self._index, self._reading, self._counts
        self._bookmark.require_free_numbers()
        resumed = self._bookmark.position() if reading.inputs and not restart else 0
        records = self._records_after(resumed) if reading.inputs else None
        planned_at: int | None = index.commit
        syncs = self._plan(restart)
        if on_start is not None:
            size = total_bytes(input.source for input in reading.inputs)
            on_start(None if size is None else size - reading.bytes_read + sum(sync.size for sync in syncs))
        while records is not None or not all(sync.done for sync in syncs):
            with index.writer(memory_mb, timeout) as writer:
                if planned_at not in (None, index.commit):  # another writer came first
                    syncs = self._plan(restart)
                if records is not None and not self._write(writer, records):
                    records = None
                if records is None:  # folders come after the other inputs
                    for sync in syncs:
                        sync.write(writer, self._batch)
            planned_at = None
            counts.update(added=writer.added, replaced=writer.replaced, deleted=writer.deleted)
        files = sum((sync.files for sync in syncs), Counter[str]())
        absent = sorted(self._absent) if self._position > resumed and not syncs else []
        return Loaded(
            added=counts["added"],
            replaced=counts["replaced"],
            deleted=counts["deleted"],
            skipped=reading.skipped,
            resumed=resumed,
            files_read=files["read"],
            files_unchanged=files["unchanged"],
            files_removed=files["removed"],
            files_binary=files["binary"],
            absent_keys=tuple(absent),
        )

    def _plan(self, reread: bool) -> list[FolderSync]:
        folders = self._reading.folders
        return [FolderSync(self._index, self._reading, folder, self._changed, reread) for folder in folders]

    def _records_after(self, position: int) -> Iterator[Record]:
        """Parsing is a small part of indexing, and unlike seeking it works for every format."""
        reading, records = self._reading, self._reading.records()
        if position:
            on_error, reading.on_error = reading.on_error, lambda error: None  # the earlier run reported them
            deque(islice(records, position), maxlen=0)
            self._position, reading.on_error, reading.skipped = position, on_error, 0
        return chain(_ticking_off(self._absent, records), records)

    def _write(self, writer: "Writer", records: Iterator[Record]) -> bool:
        """One commit's records. Returns whether there may be more."""
        start = self._position
        taken = writer.add(islice(records, self._batch) if self._batch else records, on_error=self._refused)
        self._position += taken
        more = self._position - start == self._batch
        self._bookmark.save(writer, self._position if more else None)
        return more

    def _refused(self, error: InvalidDocument) -> None:
        self._position += 1
        self._reading.fail(self._reading.blame(error))


def _ticking_off(absent: set[str], records: Iterator[Record]) -> Iterator[Record]:
    """Passes records on only until every key has been seen, so that the rest pay nothing."""
    for record in records:
        absent.difference_update(record)
        yield record
        if not absent:
            return
