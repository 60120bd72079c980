"""Writes inputs to an index."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from ..errors import InvalidArgument, InvalidDocument
from ..index import Index
from ..reader import Reader
from ..textfiles.streams import Progress, total_bytes
from .bookmark import Bookmark
from .corpus import Corpus, read
from .folders.history import earlier_records, remembered
from .folders.sync import FolderSync
from .folders.tree import Folder
from .options import Options, Record, Target
from .reading import OnError, OnSkip, Reading
from .survey import Survey

if TYPE_CHECKING:
    from ..indexing.writer import Writer

Path = str | os.PathLike[str]


class Loaded(NamedTuple):
    """What one run did.

    Attributes:
        added: The documents that were written.
        replaced: Those of them that had the id of a document in the index, or earlier in the input.
        deleted: The documents that were removed because their files have gone or shrunk.
        skipped: The bad records and files that were passed over.
        resumed: The records that an interrupted run had already committed.
        files_read: The files of folders that were read. The next three count such files too.
        files_unchanged: Those that had not changed since the last run.
        files_removed: Those that have gone, or are now left out.
        files_binary: Those that are not text.
        absent_keys: The index's fields and filters that no record had.
        files_skipped: The files, links and sub-folders that were passed over, other than those counted in `skipped`.
        ignore_file: A .gitignore that was seen, if no run has said whether `gitignore` is wanted.
    """

    added: int
    replaced: int
    deleted: int
    skipped: int
    resumed: int
    files_read: int
    files_unchanged: int
    files_removed: int
    files_binary: int
    absent_keys: tuple[str, ...]
    files_skipped: int = 0
    ignore_file: str | None = None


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

    Args:
        index: The index to write to.
        corpus: What `read` returned.
        commit_every: Commit after each so many records. A run that is interrupted then resumes where it stopped.
        restart: Read everything: resume no run, and pass over no unchanged file.
        memory_mb: The memory for postings that are not yet written.
        timeout: The seconds to wait for another writer, or None to wait for ever.
        on_start: It is told how many bytes are left to read, or None if that is not known.

    Returns:
        The run's counts, as a `Loaded`.

    Raises:
        BadInput: A record is bad and the corpus has no `on_error`, or an interrupted run cannot be resumed.
        InvalidArgument: `corpus` did not come from `read`, or `commit_every` is under 1.
        Busy: Another writer held the index for longer than `timeout`.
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
    gitignore: bool | None = None,
    on_error: OnError | None = None,
    on_skip: OnSkip | None = None,
    progress: Progress | None = None,
    timeout: float | None = 30,
) -> Loaded:
    """Read a folder's new and changed files, and remove those that are gone, in one commit.

    If nothing differs, no file is opened and no lock is taken. `include`, `exclude`, `passages`, `encoding` and
    `gitignore` stay as they were last given, if they are left out.

    Args:
        index: The index to keep in step.
        folder: A folder of documents.
        changed: The only files and sub-folders to look at. By default all are.
        include: Globs for the only files to read.
        exclude: Globs for files and sub-folders to leave out.
        passages: The most words in a passage, or 0 to keep files whole.
        encoding: The files' encoding, in place of the one that is detected.
        gitignore: Whether to leave out what the folder's .gitignore files name.
        on_error: It is called with each bad file's `BadInput`, and the file is then passed over.
        on_skip: It is called with a `Skipped` for each file that is passed over, now or since an earlier run.
        progress: It is called with each further number of bytes read, and with 0 while a slow file is awaited.
        timeout: The seconds to wait for another writer, or None to wait for ever.

    Returns:
        The run's counts, as a `Loaded`.

    Raises:
        BadInput: The folder is missing or clashes with another of its name, or a file is bad and neither `on_error`
            nor `on_skip` is given.
        Busy: Another writer held the index for longer than `timeout`.
    """
    options = {
        "include": include,
        "exclude": exclude,
        "passages": passages,
        "encoding": encoding,
        "gitignore": gitignore,
    }
    reading = read(folder, format="text", on_error=on_error, on_skip=on_skip, progress=progress, **options)._reading
    if isinstance(changed, str | os.PathLike):
        changed = [changed]
    paths = None if changed is None else [os.fspath(path) for path in changed]
    return _Run(index, reading, None, paths).run(timeout=timeout)


def folders_to_watch(reader: Reader, folder: Path) -> list[str]:
    """List the folders in which a change could matter to `sync_folder`, under the options that the index remembers.

    Args:
        reader: The index that is kept in step.
        folder: The folder that it follows.

    Returns:
        The real paths of that folder and of the sub-folders that are read. Those that cannot be listed are left out.

    Raises:
        BadInput: The folder is missing, or clashes with another of its name.
    """
    tree = Folder(os.fspath(folder))
    records = earlier_records(reader, tree, [tree.name], may_replace=False)
    return list(tree.entered(Options(**remembered(records, Options()))))


class _Run:
    """One call's commits, each of `batch` records if that is given. `changed` is as in `sync_folder`."""

    def __init__(self, index: Index, reading: Reading, batch: int | None, changed: list[str] | None) -> None:
        self._index, self._reading, self._batch, self._changed = index, reading, batch, changed
        settings = index.settings
        reading.options = reading.options._replace(
            fields=list(settings.fields), filters={**reading.options.filters, **settings.filters}
        )
        reading.target = Target.FORMAT_1 if reading.inputs and index.stats().format == 1 else Target.NEW
        self._bookmark = Bookmark(index, reading)
        self._survey = Survey(index, reading.options, is_flat=reading.target is Target.FORMAT_1)
        self._counts: Counter[str] = Counter()
        self._position = 0  # This counts the records that have been drawn, by this run and any that it resumes.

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
        # Folders are compared before the lock is taken, so that a run with nothing to do takes none.
        planned_at: int | None = index.commit
        syncs = self._plan(restart)
        if on_start is not None:
            size = total_bytes(input.source for input in reading.inputs)
            on_start(None if size is None else size - reading.bytes_read + sum(sync.size for sync in syncs))
        with closing(reading.pool):
            while records is not None or not all(sync.done for sync in syncs):
                with index.writer(memory_mb, timeout) as writer:
                    if planned_at not in (None, index.commit):  # Another writer came first, so the plan is stale.
                        syncs = self._plan(restart)
                    if records is not None and not self._write(writer, records):
                        records = None
                    if records is None:  # Folders come after the other inputs.
                        for sync in syncs:
                            sync.write(writer, self._batch)
                planned_at = None
                counts.update(added=writer.added, replaced=writer.replaced, deleted=writer.deleted)
        for sync in syncs:
            sync.report()
        files = sum((sync.files for sync in syncs), Counter[str]())
        absent = sorted(self._survey.absent) if self._position > resumed and not syncs else []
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
            files_skipped=files["skipped"],
            ignore_file=next((sync.ignore_file for sync in syncs if sync.ignore_file), None),
        )

    def _plan(self, reread: bool) -> list[FolderSync]:
        folders = self._reading.folders
        return [FolderSync(self._index, self._reading, folder, self._changed, reread) for folder in folders]

    def _records_after(self, position: int) -> Iterator[Record]:
        """Passes over the records that an earlier run committed.

        They are parsed again, since that is a small part of indexing and, unlike seeking, works for every format.
        """
        reading, records = self._reading, self._reading.records()
        if position:
            on_error, reading.on_error = reading.on_error, lambda error: None  # The earlier run reported them.
            deque(islice(records, position), maxlen=0)
            self._position, reading.on_error, reading.skipped = position, on_error, 0
        return chain(self._survey.watch(records), records)

    def _write(self, writer: "Writer", records: Iterator[Record]) -> bool:
        """Writes one commit's records, and returns whether there may be more."""
        start = self._position
        taken = writer.add(islice(records, self._batch) if self._batch else records, on_error=self._refused)
        self._position += taken
        more = self._position - start == self._batch
        self._bookmark.save(writer, self._position if more else None)
        return more

    def _refused(self, error: InvalidDocument) -> None:
        self._position += 1
        advice = self._survey.advice_on_nested_text(self._reading.last)
        self._reading.fail(self._reading.blame(f"{error}. Its {advice}" if advice else error))
