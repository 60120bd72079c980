"""Takes new documents into a draft: in batches into a builder, and from the builder into segments."""

import os
from collections.abc import Callable, Iterable

from .. import tuning
from ..errors import Closed, InvalidDocument
from ..schema.schema import Schema
from .builder import SegmentBuilder
from .draft import Draft
from .intake import Document, Intake

OnError = Callable[[InvalidDocument], object]


class Pipeline:
    """Holds about `memory` bytes of documents before it makes a segment of them."""

    def __init__(self, draft: Draft, schema: Schema, memory: float) -> None:
        self.draft = draft
        self.replaced = 0  # how many documents have given way to a later one with the same id
        self.schema, self._memory = schema, memory
        self._intake = Intake(schema.settings, schema.analyzer)
        self._builder: SegmentBuilder | None = None
        self._process = os.getpid()

    def add(self, documents: Iterable[Document], on_error: OnError | None = None) -> int:
        """Returns how many were taken. With `on_error`, a bad one is reported to it and passed over."""
        intake, taken, batch_size = self._intake, 0, min(tuning.batch_characters, self._memory / 16)
        for document in documents:
            try:
                intake.take(document)
            except InvalidDocument as error:
                if on_error is None:
                    raise
                on_error(error)
                continue
            taken += 1
            if intake.load >= batch_size:
                self._hand_over(in_background=True)
        return taken

    def flush(self) -> None:
        """Make a segment of the documents taken so far, and delete what they replace."""
        if self._intake.ids:
            self._hand_over(in_background=False)
        builder, self._builder = self._builder, None
        if builder is None:
            return
        self.draft.make_room(builder.memory + 2 * tuning.batch_characters)
        info, superseded = builder.finish(*self.draft.totals())
        del builder  # This frees its memory before a merge needs it.
        newest = self.draft.append(info)
        self.replaced += newest.delete(superseded)
        for older in self.draft.segments[:-1]:
            self.replaced += older.delete(older.open().reader().replaced_by(newest.open().reader()))
        self.draft.merge_as_needed()

    @property
    def is_inherited(self) -> bool:
        """Whether this is a forked child, which must leave the draft to its parent."""
        return self._process != os.getpid()

    def require_own(self) -> None:
        if self.is_inherited:
            raise Closed("a writer does not pass to a forked process; ask the index for another")

    def _hand_over(self, in_background: bool) -> None:
        self.require_own()  # The documents' generator may have forked.
        if self._builder is None:
            self._builder = SegmentBuilder(self.draft.new_output(), self.schema.settings, self.schema.analyzer)
        self.draft.make_room(2 * self._intake.size)
        self._builder.add(self._intake, in_background)
        self._intake.clear()
        if not self._builder.has_room(self._memory):
            self.flush()
