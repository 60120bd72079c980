"""Several adds and deletes that land as one commit."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any

from ..arguments import memory_bytes
from ..errors import Closed, InvalidArgument
from ..kernel.base.guards import Guard, Scoped, scope
from ..schema.filters import Where
from ..schema.ids import Id, encode_ids
from ..schema.schema import Schema
from ..schema.settings import Settings
from ..schema.where import tests_nothing
from ..storage.environment import Environment
from ..storage.records import pack_record
from .draft import drafting
from .intake import Document
from .pipeline import OnError, Pipeline

SchemaOf = Callable[[Settings], Schema]


class _Block:
    """A writer's `with` block. It knows nothing of the writer, so one that is dropped frees its lock at once."""

    def __init__(self, environment: Environment, schema_of: SchemaOf) -> None:
        self._environment = environment
        self._schema_of: SchemaOf | None = schema_of  # It keeps the index open, even if nothing else does.
        self._pipeline: Pipeline | None = None
        self._refusal: str | None = "use the writer in a `with` block"
        self.has_begun = False
        self.replaced = 0

    @scope
    def running(self, memory: float, timeout: float | None) -> Iterator[None]:
        self.has_begun = True
        with Guard(self._end), drafting(self._environment, timeout, memory) as draft:
            assert self._schema_of is not None
            self._pipeline, self._refusal = Pipeline(draft, self._schema_of(draft.settings), memory), None
            yield
            if not self._pipeline.is_inherited:
                with self.step() as pipeline:
                    pipeline.flush()

    @property
    def pipeline(self) -> Pipeline:
        if self._refusal is not None or self._pipeline is None:
            raise Closed(self._refusal)
        self._pipeline.require_own()
        return self._pipeline

    @scope
    def step(self) -> Iterator[Pipeline]:
        pipeline = self.pipeline
        self._refusal = "a step of this writer failed or is still running, so none of it can land; start again"
        yield pipeline
        self._refusal, self.replaced = None, pipeline.replaced

    def _end(self) -> None:
        self._refusal = "this writer has ended; ask the index for another"
        self._pipeline = self._schema_of = None


class Writer(Scoped):
    """Made by `Index.writer`. Its steps land together when the `with` block ends, or not at all.

    It is for one thread at a time. A step raises `Closed` outside the block, or after another step has failed.

    Attributes:
        added: How many documents it has taken.
        deleted: How many documents `delete` has removed.
    """

    def __init__(self, environment: Environment, schema_of: SchemaOf, memory_mb: float, timeout: float | None) -> None:
        self._block = _Block(environment, schema_of)
        self._memory, self._timeout = memory_bytes(memory_mb), timeout
        self.added = self.deleted = 0

    def _scope(self) -> AbstractContextManager[None]:
        if self._block.has_begun:
            raise Closed("a writer makes one commit; ask the index for another")
        return self._block.running(self._memory, self._timeout)

    @property
    def replaced(self) -> int:
        """How many of the added documents took the place of one with the same id. It is final once the block ends."""
        return self._block.replaced

    def add(self, documents: Iterable[Document], *, on_error: OnError | None = None) -> int:
        """Add documents, replacing those with the same ids.

        Args:
            documents: Mappings, as for `Index.add`. Each is checked as it is drawn.
            on_error: It is called with each bad document's `InvalidDocument`, and the document is then passed over.

        Returns:
            How many were taken.

        Raises:
            InvalidDocument: A document is bad, and there is no `on_error`.
        """
        with self._block.step() as pipeline:
            taken = pipeline.add([documents] if isinstance(documents, Mapping) else documents, on_error)
        self.added += taken
        return taken

    def delete(self, ids: Id | Iterable[Id] | None = None, *, where: Where | None = None) -> int:
        """Delete documents either by id or by filter, including those that this writer has added.

        Args:
            ids: One id or several. Those that no document has are passed over.
            where: A filter, as for `Reader.search`.

        Returns:
            How many documents were deleted.

        Raises:
            InvalidArgument: Both or neither are given, or the filter is empty or wrong.
        """
        predicate = self._block.pipeline.schema.predicate(where) if where else None
        if (ids is None) == (where is None) or isinstance(ids, Mapping) or (where is not None and tests_nothing(where)):
            raise InvalidArgument("delete takes either ids or a filter that is not empty, as where=")
        wanted = [] if ids is None else set(encode_ids(ids))
        count = 0
        with self._block.step() as pipeline:
            pipeline.flush()
            pipeline.draft.require_whole()
            for segment in pipeline.draft.segments:
                if predicate is not None:
                    count += segment.delete(segment.open().live(predicate))
                else:
                    count += segment.delete(n for n in map(segment.open().reader().find, wanted) if n >= 0)
        self.deleted += count
        return count

    def set_record(self, name: str, value: Any) -> None:
        """Commit a small value of the application's own with this write. `Reader.record` reads it.

        Args:
            name: The record's name.
            value: Anything that a stored document could hold, or None to remove the record.

        Raises:
            InvalidArgument: The value cannot be stored, or takes over `limits.RECORD_BYTES` bytes.
        """
        key, packed = pack_record(name, value)
        with self._block.step() as pipeline:
            pipeline.draft.records[key] = packed
