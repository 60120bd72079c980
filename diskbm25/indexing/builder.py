"""Builds one segment from batches of new documents."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from .. import tuning
from ..analysis import Analyzer
from ..kernel.writing.flusher import Flusher
from ..kernel.writing.inverter import Inverter
from ..kernel.writing.tokenizer import Tokenizer
from ..kernel.writing.vocabulary import Vocabulary
from ..schema.settings import Settings
from ..storage.manifest import SegmentInfo
from ..threads import Task, map_in_threads
from .intake import Intake
from .output import SegmentOutput


class SegmentBuilder:
    """Inverts batches of documents in memory, and then writes them as a segment.

    One thread cuts a batch into runs, without the GIL. Meanwhile the caller analyses the new runs of the batch before,
    and reads the documents of the next.
    """

    def __init__(self, output: SegmentOutput, settings: Settings, analyzer: Analyzer) -> None:
        self._output = output
        self._analyze = analyzer.tokens_of_runs if settings.positions else analyzer.terms_of_runs
        self._text = Tokenizer(len(settings.fields), analyzer.signs, analyzer.cased)
        self._vocabulary = Vocabulary(settings.positions)
        self._inverter = Inverter(self._text, self._vocabulary, settings.fields.values())
        self._running: Task | None = None
        self._threaded = False
        self.documents = 0
        self._load = 0  # This is the sum of `Intake.load` over the batches so far.
        self.memory = 0  # This is about what `finish` would peak at.
        self._last_cost = 0  # This is the last batch's share of that.
        self._is_full = False

    def add(self, batch: Intake, in_background: bool) -> None:
        """Until a batch comes `in_background`, everything is done on this thread, as suits a small write."""
        self._wait()
        self._threaded = self._threaded or in_background
        self.documents += len(batch.ids)
        self._is_full = self._inverter.take_stock() or self.documents >= tuning.flush_documents
        words = self._text.new_words()
        self._start_step(self._text.add, batch.ids, batch.values, batch.rows)
        self._vocabulary.define(words, self._analyze)
        # This batch's words are not yet known, so it is taken to cost as much for its size as those before it.
        self._last_cost = self._inverter.memory * batch.load // max(self._load, batch.load)
        self.memory, self._load = self._inverter.memory + self._last_cost, self._load + batch.load
        self._output.ids.extend(batch.ids)
        if self._output.filters is not None:
            self._output.filters.extend(batch.rows)
        if self._output.documents is not None:
            for packed in batch.packed:
                self._output.documents.add(packed)

    def has_room(self, memory: float) -> bool:
        """Whether another batch like the last would fit in so many bytes."""
        return not self._is_full and self.memory + self._last_cost <= memory

    def finish(self, other_documents: int, other_length: int) -> tuple[SegmentInfo, Sequence[int]]:
        """The segment, and those of its documents that a later one of them replaces."""
        self._start_step(self._text.sort_ids)
        self._vocabulary.define(self._text.new_words(), self._analyze)
        self._invert()
        self._wait()
        longest, length, field_lengths = self._inverter.measure()
        average_length = (other_length + length) / (other_documents + self.documents)
        Flusher(self._inverter, self._output.encoder(longest, average_length)).write()
        return self._output.close(self.documents, length, field_lengths), self._text.superseded

    def _invert(self) -> None:
        """Two threads take half of the documents each, while a third sorts the keys."""
        self._inverter.lay_out()
        scatter, half = self._inverter.scatter, self.documents // 2
        steps: list[Callable[[], object]] = [partial(scatter, half, self.documents), partial(scatter, 0, half)]
        steps.append(self._vocabulary.sort)
        map_in_threads(lambda step: step(), steps, len(steps) if self._threaded else 1)

    def _start_step(self, step: Callable[..., None], *arguments: Any) -> None:
        """Starts a step, on another thread if the write is large, once the step before it is done."""
        self._wait()
        if self._threaded:
            self._running = Task(step, *arguments)
        else:
            step(*arguments)

    def _wait(self) -> None:
        running, self._running = self._running, None
        if running is not None:
            running.wait()
