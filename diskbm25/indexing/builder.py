"""Builds one segment from batches of new documents."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..analysis import Analyzer
from ..kernel.inverter import Inverter
from ..settings import Settings
from ..storage.manifest import SegmentInfo
from .intake import Intake
from .output import SegmentOutput

if TYPE_CHECKING:
    from concurrent.futures import Future


class SegmentBuilder:
    """A batch is inverted on another thread, without the GIL, while the caller parses the next."""

    def __init__(self, output: SegmentOutput, settings: Settings, analyzer: Analyzer) -> None:
        self._output, self._analyzer = output, analyzer
        self._inverter = Inverter(settings.fields.values())
        self._running: Future[None] | None = None
        self.documents = 0
        self.memory = 0  # as of the batch before the last

    def add(self, batch: Intake, submit: Callable[..., "Future[None]"] | None) -> None:
        self._wait()
        self.documents += len(batch.ids)
        if submit is None:
            self._inverter.add(batch.ids, batch.values, batch.rows)
        else:
            self._running = submit(self._inverter.add, batch.ids, batch.values, batch.rows)
        self._output.ids.extend(batch.ids)
        if self._output.filters is not None:
            self._output.filters.extend(batch.rows)
        if self._output.documents is not None:
            for packed in batch.packed:
                self._output.documents.add(packed)

    def finish(self, other_documents: int, other_length: int) -> tuple[SegmentInfo, Sequence[int]]:
        """The segment, and those of its documents that a later one of them replaces."""
        self._wait()
        inverter = self._inverter
        inverter.analyze(self._analyzer.terms_of_runs)
        average_length = (other_length + inverter.total_length) / (other_documents + self.documents)
        inverter.write(self._output.encoder(inverter.longest, average_length))
        return self._output.close(self.documents, inverter.total_length), inverter.superseded

    def _wait(self) -> None:
        if self._running is not None:
            self._running.result()
        self._running, self.memory = None, self._inverter.memory
