"""Several adds and deletes that land as one commit."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from .. import tuning
from ..analysis import Analyzer
from ..errors import Closed, Error, InvalidArgument, InvalidDocument
from ..filters import Where, compile_where, tests_nothing
from ..ids import Id, encode_ids
from ..scoring import number_within
from ..storage import registry
from ..storage.environment import Environment
from ..storage.records import pack_record
from .builder import SegmentBuilder
from .draft import Draft
from .intake import Document, Intake

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor


@contextmanager
def drafting(environment: Environment, timeout: float | None, memory: float = float("inf")) -> Iterator[Draft]:
    """Takes the writer lock, and publishes the draft unless the body raises."""
    if timeout is not None:
        number_within("timeout", timeout, 0, float("inf"))
    process = os.getpid()
    with registry.sharing(environment), environment.locked(timeout):
        draft = Draft(environment, memory)
        try:
            yield draft
            if os.getpid() == process:
                draft.publish()
        except BaseException as failure:
            if os.getpid() == process and not isinstance(failure, GeneratorExit):  # the collector, perhaps mid-search
                with suppress(Error):  # nothing was published, and the next writer sweeps
                    draft.roll_back()
            raise


class Writer:
    """Made by `Index.writer`. Its steps land together when the `with` block ends, or not at all.

    It is for one thread at a time. Once the block has ended, `added` is the number of documents that it
    took, `replaced` how many of those took the place of one with the same id, and `deleted` how many it
    removed.
    """

    def __init__(
        self, environment: Environment, analyzer: Analyzer, memory_mb: float, timeout: float | None, owner: object
    ) -> None:
        self._owner = owner  # or the index could be collected, and so closed, before the block begins
        self._environment, self._analyzer, self._timeout = environment, analyzer, timeout
        self._memory = number_within("memory_mb", memory_mb, 1, 1 << 20) * 2**20
        self._intake = Intake(environment.settings, analyzer)
        self._builder: SegmentBuilder | None = None
        self._worker: ThreadPoolExecutor | None = None
        self._refusal: str | None = "use the writer in a `with` block"
        self._exits: ExitStack | None = None
        self.added = self.replaced = self.deleted = 0

    def __enter__(self) -> "Writer":
        if self._exits is not None:
            raise Closed("a writer makes one commit; ask the index for another")
        self._exits = ExitStack()
        self._draft = self._exits.enter_context(drafting(self._environment, self._timeout, self._memory))
        self._process, self._refusal = os.getpid(), None
        return self

    def __exit__(self, *details: Any) -> None:
        assert self._exits is not None
        exits = self._exits.pop_all()
        exits.push(self._finish)  # only now: with no cycle, a writer that is dropped frees its lock at once
        exits.__exit__(*details)

    def add(self, documents: Iterable[Document], *, on_error: Callable[[InvalidDocument], object] | None = None) -> int:
        """Add documents, replacing those with the same ids, and return how many were taken.

        Each is checked as it is drawn. With `on_error`, a bad one is reported to it and passed over.
        """
        intake, taken, batch_size = self._intake, 0, min(tuning.batch_characters, self._memory / 16)
        with self._step():
            for document in [documents] if isinstance(documents, Mapping) else documents:
                try:
                    intake.take(document)
                except InvalidDocument as error:
                    if on_error is None:
                        raise
                    on_error(error)
                    continue
                taken += 1
                if intake.size >= batch_size:
                    self._hand_over(in_background=True)
        self.added += taken
        return taken

    def delete(self, ids: Id | Iterable[Id] | None = None, *, where: Where | None = None) -> int:
        """Delete by id or by filter, and return how many documents there were."""
        predicate = compile_where(self._environment.settings.filters, where) if where else None
        if (ids is None) == (where is None) or isinstance(ids, Mapping) or (where is not None and tests_nothing(where)):
            raise InvalidArgument("delete takes either ids or a filter that is not empty, as where=")
        wanted = [] if ids is None else set(encode_ids(ids))
        count = 0
        with self._step():
            self._flush()
            self._draft.require_whole()
            for segment in self._draft.segments:
                if predicate is not None:
                    count += segment.delete(segment.open().live(predicate))
                else:
                    count += segment.delete(n for n in map(segment.open().reader().find, wanted) if n >= 0)
        self.deleted += count
        return count

    def set_record(self, name: str, value: Any) -> None:
        """Commit a small value of the application's own with this write. None removes it."""
        key, packed = pack_record(name, value)
        with self._step():
            self._draft.records[key] = packed

    @contextmanager
    def _step(self) -> Iterator[None]:
        if self._refusal is not None:
            raise Closed(self._refusal)
        self._require_same_process()
        self._refusal = "a step of this writer failed or is still running, so none of it can land; start again"
        yield
        self._refusal = None

    def _require_same_process(self) -> None:
        if self._process != os.getpid():
            raise Closed("a writer does not pass to a forked process; ask the index for another")

    def _hand_over(self, in_background: bool) -> None:
        self._require_same_process()  # the documents' generator may have forked
        if self._builder is None:
            self._builder = SegmentBuilder(self._draft.new_output(), self._environment.settings, self._analyzer)
        if in_background and self._worker is None:
            from concurrent.futures import ThreadPoolExecutor

            self._worker = ThreadPoolExecutor(1, "diskbm25-inverter")
        self._draft.make_room(2 * self._intake.size)
        self._builder.add(self._intake, self._worker.submit if self._worker and in_background else None)
        self._intake.clear()
        if self._builder.memory >= self._memory or self._builder.documents >= tuning.flush_documents:
            self._flush()

    def _flush(self) -> None:
        """Make a segment of the documents taken so far, and delete what they replace."""
        if self._intake.ids:
            self._hand_over(in_background=False)
        builder, self._builder = self._builder, None
        if builder is None:
            return
        self._draft.make_room(builder.memory + 2 * tuning.batch_characters)
        info, superseded = builder.finish(*self._draft.totals())
        del builder  # its memory is the merge's to use
        newest = self._draft.append(info)
        self.replaced += newest.delete(superseded)
        for older in self._draft.segments[:-1]:
            self.replaced += older.delete(older.open().reader().replaced_by(newest.open().reader()))
        self._draft.merge_as_needed()

    def _finish(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None and self._process == os.getpid():
                with self._step():
                    self._flush()
        finally:
            self._refusal = "this writer has ended; ask the index for another"
            self._builder = self._owner = None
            self._intake.clear()
            del self._draft
            if self._worker is not None and self._process == os.getpid():
                self._worker.shutdown(wait=False)
