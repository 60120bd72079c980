"""The streams of one segment being written."""

from .. import tuning
from ..kernel.base.streams import Sink
from ..kernel.codec.rows import RowWriter
from ..kernel.segments.segment import SKETCHES
from ..kernel.writing.encoder import Encoder
from ..kernel.writing.sketcher import write_sketches
from ..schema.filters import ANY
from ..schema.settings import Settings
from ..storage.batch import Batch
from ..storage.bundles import BundleWriter
from ..storage.compression import FrameWriter
from ..storage.manifest import SegmentInfo
from ..storage.segment import OpenSegment

_INDEXED = "dictionaries", "documents", "filters", "ids", "numbers", "positions", "terms"
STREAMS = frozenset(
    [
        "lengths",
        "lengths.fields",
        "lengths.short",
        "postings",
        "skips",
        *SKETCHES,
        *_INDEXED,
        *(f"{name}.index" for name in _INDEXED),
    ]
)
_FORMAT_1_GROUP = 32  # terms


class SegmentOutput:
    def __init__(self, batch: Batch, id: int, settings: Settings) -> None:
        self._batch, self._id, self._settings = batch, id, settings
        self._page_size, self._block = tuning.page_bytes, tuning.block_postings
        self._sinks: dict[str, Sink] = {}
        self.ids = RowWriter(self._sink("ids"), self._sink("ids.index"))
        filters = RowWriter(self._sink("filters"), self._sink("filters.index"))
        self.filters = filters if settings.filters else None
        self.documents: BundleWriter | FrameWriter | None = None
        if settings.store and settings.rules == 1:
            self.documents = BundleWriter(self._sink)
        elif settings.store:
            self.documents = FrameWriter(self._sink, batch.most_pending)

    def encoder(self, longest: int, average_length: float) -> Encoder:
        """Makes the encoder of the postings.

        Its score bounds hold under any `k1` and `b`, and are tightest under the index's own. Their two coefficients
        must be positive, so extreme parameters are moved a little.
        """
        k1, b = max(self._settings.k1, 0.1), min(max(self._settings.b, 0.05), 0.95)
        self._a, self._b = k1 * (1 - b), k1 * b / max(average_length, 1)
        fields = len(self._settings.fields) if self._settings.positions else 0
        group = _FORMAT_1_GROUP if self._settings.rules == 1 else tuning.group_terms
        self._encoder = Encoder(self._sink, self._block, self._a, self._b, longest, average_length, fields, group)
        return self._encoder

    def close(self, documents: int, total_length: int, field_lengths: list[int]) -> SegmentInfo:
        self.ids.close()
        if self.filters is not None:
            self.filters.close()
        if self.documents is not None:
            self.documents.flush()
        info = SegmentInfo(
            id=self._id,
            documents=documents,
            dead=0,
            live_length=total_length,
            recent=0,
            page_size=self._page_size,
            block=self._block,
            length_shift=self._encoder.length_shift,
            a=self._a,
            b=self._b,
            streams={name: sink.close() for name, sink in self._sinks.items()},
            field_lengths=field_lengths if "lengths.fields" in self._sinks else [],
        )
        return info._replace(streams=info.streams | self._sketch(info))

    def _sketch(self, info: SegmentInfo) -> dict[str, int]:
        """Sketches the typed filters, and returns those streams' sizes. Format 1 has none."""
        if self._settings.rules == 1 or info.documents < tuning.sketched_documents:
            return {}
        kinds = zip(SKETCHES, self._settings.filters.values(), strict=False)
        sinks = {name: self._sink(name) for name, kind in kinds if kind is not ANY}
        if sinks:
            reader = OpenSegment(info, self._batch.store).reader()
            write_sketches(reader, {SKETCHES[name]: sinks[name] for name in sinks})
        return {name: sink.close() for name, sink in sinks.items()}

    def _sink(self, stream: str) -> Sink:
        self._sinks[stream] = self._batch.sink(self._id, stream, self._page_size)
        return self._sinks[stream]
