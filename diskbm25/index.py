"""The handle that applications hold."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from .analysis import AnalyzerFunction
from .arguments import Path, memory_bytes
from .errors import (
    Closed,
    CorruptIndex,
    IndexExists,
    InvalidArgument,
    ReadOnly,
    SettingsMismatch,
    SnapshotExpired,
    StorageError,
    UnsupportedFormat,
)
from .kernel.base.guards import Closing, attempt, within
from .query.request import Request
from .reader import Reader, Snapshot
from .schema.filters import Where
from .schema.ids import Id
from .schema.schema import Schema, require_fitting
from .schema.settings import Choices, make_settings, revised
from .search.plan import Plan
from .storage import files, registry
from .storage.connection import gone
from .storage.environment import CLOSED, Environment, Pin
from .storage.manifest import first_values
from .storage.pins import outlasting_growth
from .storage.segment import View

if TYPE_CHECKING:  # A process that only searches never loads the write path.
    from typing_extensions import Unpack

    from .indexing.intake import Document
    from .indexing.writer import Writer
    from .maintenance.check import CheckReport

_Result = TypeVar("_Result")


class Index(Reader, Closing):
    """A BM25 index in a folder. Get one from `Index.create` or `Index.open`.

    One handle serves many threads, sees every process's commits at once, and survives a fork. A `with` block closes it.
    Besides its own errors, any write may raise `ReadOnly`, `Busy` if another writer outlasts its timeout, and those
    that `Reader` lists. A write that fails changes nothing.
    """

    def __init__(self, path: Path, readonly: bool = False, analyzer: AnalyzerFunction | None = None) -> None:
        self._lease = registry.leased(os.path.realpath(path))
        self._closed, self._readonly = False, readonly
        attempt(partial(self._open, analyzer), self.close)

    def _open(self, analyzer: AnalyzerFunction | None) -> None:
        environment = self._lease.__enter__()
        self._opened_at, settings = environment.path, environment.settings()
        require_fitting(environment.path, settings, analyzer)
        super().__init__(environment, analyzer, Plan(Schema(environment.path, settings, analyzer), Request()))

    @classmethod
    def create(
        cls,
        path: Path,
        *,
        fields: Iterable[str] | Mapping[str, int] = ("text",),
        language: str = "english",
        filters: Mapping[str, type | str] | None = None,
        store: bool = True,
        k1: float = 1.5,
        b: float = 0.75,
        stop_words: Iterable[str] | None = None,
        analyzer: AnalyzerFunction | None = None,
        exist_ok: bool = False,
        identifiers: bool = False,
        positions: bool = True,
    ) -> Index:
        """Make an empty index in a new or empty folder, and return it open.

        Args:
            path: The folder.
            fields: The keys that are searched, or a mapping from them to whole-number weights. A dotted name, here or
                in `filters`, reaches into nested mappings.
            language: A Snowball language, or "none".
            filters: The keys that `where=` may test, with their types. The type "any" takes values of every kind, and
                its key may be a pattern: "meta.*" for all below meta, or "*" for all that is not searched.
            store: Whether to keep the documents. Without them there is no `reindex`.
            k1: BM25's saturation of term frequency, which any search can override.
            b: BM25's normalisation by length, from 0 to 1, which any search can override too.
            stop_words: A list in place of the language's.
            analyzer: A function from text to terms, in place of the built-in analysis.
            exist_ok: Open the index that is there, if it differs from these settings by no more than its release.
            identifiers: Also find `fetchRemoteAccount` by its parts.
            positions: Keep what phrases, prefixes, typos and fields need. They more than double the postings.

        Raises:
            SettingsMismatch: With `exist_ok`, the index there has other settings.
            IndexExists: There is an index at the path, and `exist_ok` is not set.
            NotAnIndex: Something else is there.
            InvalidArgument: A setting is wrong.
        """
        from .schema.comparison import conflicts, listed

        settings = make_settings(fields, language, filters, store, k1, b, stop_words, analyzer, identifiers, positions)
        try:
            files.create(os.path.realpath(path), first_values(settings))
        except IndexExists:
            if not exist_ok:
                # Opening it may raise NotAnIndex, which is the truer answer.
                with suppress(CorruptIndex, StorageError, UnsupportedFormat), registry.leased(os.path.realpath(path)):
                    pass
                raise
        index = cls(path, analyzer=analyzer)
        differing = conflicts(index.settings, settings)
        if stop_words is None:  # Any list will do for a caller who gives none.
            differing.pop("stop_words", None)
        if differing:
            index.close()
            raise SettingsMismatch(
                f"{index.path} exists with other settings: {listed(differing)}; open it as it is, or reindex it"
            )
        return index

    @classmethod
    def open(cls, path: Path, readonly: bool = False, *, analyzer: AnalyzerFunction | None = None) -> Index:
        """Open an existing index. This never creates one.

        Args:
            path: Its folder.
            readonly: Refuse writes through this handle.
            analyzer: The function that the index was created with, if any. Without it, only calls that analyse no text
                work.

        Raises:
            IndexNotFound: Nothing is at the path.
            NotAnIndex: Something else is there.
            UnsupportedFormat: A newer release wrote the index.
            SettingsMismatch: `analyzer` is not the index's own.
        """
        return cls(path, readonly, analyzer)

    def close(self) -> None:
        """Close this handle. Searches and writes under way on other threads finish first, or raise `Closed`."""
        self._closed = True
        self._lease.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path, self._readonly, self._function if self.settings.analyzer else None)

    def __repr__(self) -> str:
        return f"<Index {self.path!r}{', closed' if self._closed else ''}>"

    def snapshot(self) -> Snapshot:
        """Return the current commit, for several reads that must agree. Use it in a `with` block."""
        environment = self._opened()
        pin = Pin(environment.gate)
        snapshot = Snapshot(self, pin)
        try:
            environment.start(pin)
            with suppress(SnapshotExpired):  # Its first read will say so.
                snapshot._default_plan = self._follow(pin.settings)
            return snapshot
        except BaseException:
            snapshot.close()
            raise

    # Writing

    def add(self, documents: Iterable[Document]) -> int:
        """Add documents in one commit, replacing those with the same ids.

        Args:
            documents: Mappings, each with an "id" and one or more of the index's fields. An id is a string or an
                integer.

        Returns:
            How many were given.

        Raises:
            InvalidDocument: One of them cannot be indexed or stored, so none was added.
        """
        return within(self.writer(), lambda writer: writer.add(documents))

    def delete(self, ids: Id | Iterable[Id] | None = None, *, where: Where | None = None) -> int:
        """Delete documents in one commit, either by id or by filter.

        Args:
            ids: One id or several. Those that no document has are passed over.
            where: A filter, as for `search`.

        Returns:
            How many documents were deleted.

        Raises:
            InvalidArgument: Both or neither are given, or the filter is empty or wrong.
        """
        return within(self.writer(), lambda writer: writer.delete(ids, where=where))

    def writer(self, memory_mb: float = 256, timeout: float | None = 30) -> Writer:
        """Return a `Writer`, whose `with` block makes one commit of several steps.

        Args:
            memory_mb: About how much memory new documents may take before they are written out as a segment.
            timeout: The seconds that entering the block waits for another writer before it raises `Busy`, or None to
                wait for ever.
        """
        from .indexing.writer import Writer

        return Writer(self._writing(), lambda settings: self._follow(settings).schema, memory_mb, timeout)

    # Upkeep

    def reindex(
        self,
        *,
        decimal: str | None = None,
        date_format: str | None = None,
        memory_mb: float = 256,
        timeout: float | None = 30,
        progress: Callable[[int], object] | None = None,
        **settings: Unpack[Choices],
    ) -> None:
        """Build the index again from its stored documents, under new settings and today's rules, in one commit.

        Ids, their order and records stay. Open handles in every process follow, and a snapshot keeps its own settings.

        Args:
            decimal: The decimal mark, "." or ",", of stored strings under a filter that becomes a number.
            date_format: The `strptime` format of stored strings under a filter that becomes a date.
            memory_mb: As for `writer`.
            timeout: As for `writer`.
            progress: It is called now and then with the number of documents read since the last call.
            **settings: Any of `create`'s. Those that are not given are kept.

        Raises:
            InvalidArgument: A setting is wrong, or the index does not store its documents.
            InvalidDocument: The new settings refuse a document, which it names. The index is as it was.
        """
        from .indexing.draft import drafting
        from .maintenance.reindex import Retyping, reindex, require_stored

        if not settings.get("store", True):
            raise InvalidArgument("reindex keeps the stored documents, since nothing could bring them back; drop store")
        memory, previous = memory_bytes(memory_mb), self._function
        with ExitStack() as undoing, drafting(self._writing(), timeout, memory) as draft:
            old = draft.settings
            require_stored(self.path, old)
            function = settings["analyzer"] if "analyzer" in settings else self._follow(old).schema.own_analyzer()
            new = revised(old, function, settings)
            reindex(draft, Schema(self.path, new, function), memory, Retyping(old, new, decimal, date_format), progress)
            # Other threads follow the commit as soon as it lands, and must find its analyzer here.
            undoing.push(lambda failure, *_: setattr(self, "_function", previous) if failure else None)
            self._function = function
        self._default_plan = Plan(Schema(self.path, new, function), Request())

    def optimize(self, *, timeout: float | None = 30) -> None:
        """Merge everything into one segment with no deleted documents. Results stay the same.

        Args:
            timeout: The seconds to wait for another writer, or None to wait for ever.
        """
        from .indexing.draft import drafting

        with drafting(self._writing(), timeout) as draft:
            if len(draft.segments) > 1 or any(segment.info.dead for segment in draft.segments):
                draft.merge(slice(None))

    def check(self) -> CheckReport:
        """Verify every checksum, bound and statistic.

        Returns:
            Counts of what was read.

        Raises:
            CorruptIndex: Something is damaged. It names the first damage that was found.
        """
        from .maintenance.check import check

        return self._at_one_commit(partial(check, self._environment))

    def backup(self, path: Path) -> None:
        """Write a compact copy of the current commit, while others read and write.

        Args:
            path: A new or empty folder. The copy is an index like any other.

        Raises:
            IndexExists: The path is taken.
            CorruptIndex: What is to be copied is damaged.
        """
        from .maintenance.copies import backup

        outlasting_growth(partial(backup, self._opened(), os.path.realpath(path)))

    def compact(self, *, timeout: float | None = 30) -> int:
        """Give unused disk space back, by replacing the index's file with a compact copy.

        Args:
            timeout: The seconds to wait for another writer, or None to wait for ever.

        Returns:
            How many bytes were given back.

        Raises:
            Busy: The index is open elsewhere.
        """
        from .maintenance.copies import compact

        return compact(self._writing(), timeout)

    def _opened(self) -> Environment:
        if self._closed:
            raise Closed(CLOSED)
        return self._environment

    def _writing(self) -> Environment:
        if self._readonly:
            raise ReadOnly(f"{self.path} was opened with readonly=True; open it without to change it")
        if self._opened_at != self.path:  # The folder has moved, and the caller means the one at the old path.
            raise gone(self._opened_at)
        return self._opened()

    def _reading(self) -> AbstractContextManager[View]:
        if self._closed:
            raise Closed(CLOSED)
        return self._environment.reading()

    def _pinned(self) -> AbstractContextManager[Pin]:
        return self._opened().pinned()

    def _at_one_commit(self, work: Callable[[Pin], _Result]) -> _Result:
        return outlasting_growth(lambda: within(self._pinned(), work))
