"""The handle that applications hold."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from .analysis import AnalyzerFunction
from .analysis.languages import LANGUAGES, stemmer_identity
from .arguments import Path
from .errors import (
    Closed,
    CorruptIndex,
    IndexExists,
    ReadOnly,
    SettingsMismatch,
    StemmerChanged,
    StorageError,
    UnsupportedFormat,
)
from .kernel.base.guards import Closing, attempt, within
from .reader import Reader, Snapshot
from .schema.comparison import differences
from .schema.ids import Id
from .schema.schema import Schema
from .schema.settings import Settings, analyzer_name, make_settings
from .schema.where import Where
from .storage import files, registry
from .storage.connection import gone
from .storage.environment import CLOSED, Environment, Pin
from .storage.manifest import first_values
from .storage.pins import outlasting_growth
from .storage.segment import View

if TYPE_CHECKING:  # a process that only searches never loads the write path
    from .indexing.intake import Document
    from .indexing.writer import Writer
    from .maintenance.check import CheckReport

_Result = TypeVar("_Result")


class Index(Reader, Closing):
    """A BM25 index in a folder. Get one from `Index.create` or `Index.open`.

    One handle serves many threads, sees every process's commits at once, and survives a fork.
    """

    def __init__(self, path: Path, readonly: bool = False, analyzer: AnalyzerFunction | None = None) -> None:
        self._lease = registry.leased(os.path.realpath(path))
        self._closed, self._readonly = False, readonly
        attempt(partial(self._open, analyzer), self.close)

    def _open(self, analyzer: AnalyzerFunction | None) -> None:
        environment = self._lease.__enter__()
        self._opened_at, settings = environment.path, environment.settings
        _require_same_analysis(environment.path, settings, analyzer)
        super().__init__(environment, Schema(settings, analyzer))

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
    ) -> Index:
        """Make an empty index. With `exist_ok`, open one that is there with the same settings."""
        settings = make_settings(fields, language, filters, store, k1, b, stop_words, analyzer)
        try:
            files.create(os.path.realpath(path), first_values(settings))
        except IndexExists:
            if not exist_ok:
                # Opening it may raise NotAnIndex, which is the truer answer.
                with suppress(CorruptIndex, StorageError, UnsupportedFormat), registry.leased(os.path.realpath(path)):
                    pass
                raise
        index = cls(path, analyzer=analyzer)
        # Defaults that come from other packages may have moved since it was created.
        ignored = ["stemmer"] if stop_words is not None else ["stemmer", "stop_words"]
        if differing := differences(index.settings, settings, ignored):
            index.close()
            raise SettingsMismatch(f"{index.path} exists with other settings: {differing}; open it as it is")
        return index

    @classmethod
    def open(cls, path: Path, readonly: bool = False, *, analyzer: AnalyzerFunction | None = None) -> Index:
        """Open an existing index. This never creates one."""
        return cls(path, readonly, analyzer)

    def close(self) -> None:
        """Searches and writes under way on other threads finish first, or raise `Closed`."""
        self._closed = True
        self._lease.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path, self._readonly, self._analyzer.function)

    def __repr__(self) -> str:
        return f"<Index {self.path!r}{', closed' if self._closed else ''}>"

    def snapshot(self) -> Snapshot:
        """The current commit, for several reads that must agree."""
        environment = self._opened()
        pin = Pin(environment.gate)
        snapshot = Snapshot(environment, self._schema, pin, owner=self)
        try:
            environment.start(pin)
            return snapshot
        except BaseException:
            snapshot.close()
            raise

    # Writing

    def add(self, documents: Iterable[Document]) -> int:
        """Add documents in one commit, replacing those with the same ids. Returns how many were given."""
        return within(self.writer(), lambda writer: writer.add(documents))

    def delete(self, ids: Id | Iterable[Id] | None = None, *, where: Where | None = None) -> int:
        """Delete by id or by filter in one commit. Returns how many documents there were."""
        return within(self.writer(), lambda writer: writer.delete(ids, where=where))

    def writer(self, memory_mb: float = 256, timeout: float | None = 30) -> Writer:
        """Several steps in one commit. It waits up to `timeout` seconds, or None for ever, for another writer."""
        from .indexing.writer import Writer

        return Writer(self._writing(), self._analyzer, memory_mb, timeout, owner=self)

    # Upkeep

    def optimize(self, *, timeout: float | None = 30) -> None:
        """Merge everything into one segment with no deleted documents."""
        from .indexing.draft import drafting

        with drafting(self._writing(), timeout) as draft:
            if len(draft.segments) > 1 or any(segment.info.dead for segment in draft.segments):
                draft.merge(slice(None))

    def check(self) -> CheckReport:
        """Verify every checksum, bound and statistic. Raises `CorruptIndex` at the first damage."""
        from .maintenance.check import check

        return self._at_one_commit(partial(check, self._environment))

    def backup(self, path: Path) -> None:
        """Write a compact copy of the current commit to a new folder, while others read and write."""
        from .maintenance.copies import backup

        outlasting_growth(partial(backup, self._opened(), os.path.realpath(path)))

    def compact(self, *, timeout: float | None = 30) -> int:
        """Give unused disk space back, and return how many bytes. Raises `Busy` if it is open elsewhere."""
        from .maintenance.copies import compact

        return compact(self._writing(), timeout)

    def _opened(self) -> Environment:
        if self._closed:
            raise Closed(CLOSED)
        return self._environment

    def _writing(self) -> Environment:
        if self._readonly:
            raise ReadOnly(f"{self.path} was opened with readonly=True; open it without to change it")
        if self._opened_at != self.path:  # its caller means whatever is at the old path now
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


def _require_same_analysis(path: str, settings: Settings, analyzer: AnalyzerFunction | None) -> None:
    if analyzer_name(analyzer) != settings.analyzer:
        advice = f"pass analyzer={settings.analyzer}" if settings.analyzer else "open it without one"
        raise SettingsMismatch(
            f"{path} was built with {f'the function {settings.analyzer!r}' if settings.analyzer else 'no function'} "
            f"as its analyzer; {advice} in Python"
        )
    if settings.language not in LANGUAGES:
        raise SettingsMismatch(f"{path} is in {settings.language}, which this PyStemmer lacks; install a newer one")
    if (installed := stemmer_identity(settings.language)) != settings.stemmer:
        warnings.warn(
            f"{path} was built with stemmer {settings.stemmer}, and {installed} is installed, so some words may "
            "not be found; install the earlier PyStemmer, or rebuild the index",
            StemmerChanged,
            stacklevel=5,
        )
