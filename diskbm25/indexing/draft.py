"""The next commit in the making. Its maker holds the writer lock."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from .. import limits, tuning
from ..arguments import number_within
from ..errors import Error, InvalidArgument
from ..kernel.base.guards import scope
from ..schema.settings import Settings
from ..storage import registry
from ..storage.batch import Batch
from ..storage.connection import payload_bytes
from ..storage.environment import Environment
from ..storage.manifest import Manifest, SegmentInfo
from ..storage.segment import OpenSegment
from .merging import merge_segments, next_merge
from .output import SegmentOutput
from .tombstones import EditedSegment


def require_capacity(documents: int) -> None:
    if documents > limits.DOCUMENTS:
        raise InvalidArgument(f"an index holds at most {limits.DOCUMENTS:,} documents; use several")


class Draft:
    """The segments, tombstones, records and settings of the next commit. No reader sees them until `publish`."""

    def __init__(self, environment: Environment, memory: float) -> None:
        with environment.reading() as view:
            self._base = view.manifest
        self._environment = environment
        self._batch = Batch(environment, memory / 4)
        self._next_id = self._base.next_segment
        self.segments = [EditedSegment(opened.info, self._batch.store, opened) for opened in view.segments]
        self.settings, self._settled = self._base.settings, self._base.settled
        self._retired: list[EditedSegment] = []
        self.records: dict[bytes, bytes | None] = {}
        self.make_room(0)
        self.roll_back()  # A killed writer may have left pages behind.

    def totals(self) -> tuple[int, int]:
        """The live documents, and their total length."""
        return sum(s.info.live for s in self.segments), sum(s.info.live_length for s in self.segments)

    def is_published(self, segment: EditedSegment) -> bool:
        return segment.info.id < self._base.next_segment

    def make_room(self, size: int) -> None:
        """Grows the map before `size` bytes are written, since it must not move while segments are being read."""
        moved = self._environment.make_room(size + 2 * tuning.transaction_bytes)
        for segment in *self.segments, *self._retired:
            if moved or not self.is_published(segment):  # A new one keeps copies of pages that were pending.
                segment.close()

    def require_whole(self) -> None:
        """Checks the file again before pointers that were kept while the application's code ran are followed."""
        with self._environment.connected() as connection:
            connection.require_whole()

    def start_over(self, settings: Settings) -> list[EditedSegment]:
        """Empties the draft and gives it new settings. Returns the segments that it had, which can still be read."""
        self._retired, self.segments = self.segments, []
        self.settings, self._settled = settings, self._base.commit + 1
        for segment in self._retired:
            segment.close()  # Every page is then fetched, and its checksum verified, afresh.
        return self._retired

    def new_output(self) -> SegmentOutput:
        self._next_id += 1
        return SegmentOutput(self._batch, self._next_id - 1, self.settings)

    def append(self, info: SegmentInfo) -> EditedSegment:
        require_capacity(info.documents + sum(segment.info.documents for segment in self.segments))
        self.segments.append(EditedSegment(info, self._batch.store))
        return self.segments[-1]

    def merge_as_needed(self) -> None:
        self.segments = [segment for segment in self.segments if segment.info.live]
        while chosen := next_merge(self.segments):
            self.merge(chosen)

    def merge(self, chosen: slice) -> None:
        sources = self.segments[chosen]
        self.make_room(sum(source.info.size for source in sources))
        for source in sources:
            source.close()  # Every page is then fetched, and its checksum verified, afresh.
        info = self.merged([source.open() for source in sources], *self.totals())
        self.segments[chosen] = [EditedSegment(info, self._batch.store)]
        if not all(map(self.is_published, sources)):  # A long write can then reuse their space.
            self._batch.sweep(self._base.segment_ids | {s.info.id for s in self.segments})

    def merged(self, sources: Sequence[OpenSegment], documents: int, total_length: int) -> SegmentInfo:
        return merge_segments(sources, self.new_output(), total_length / documents)

    def publish(self) -> None:
        self.merge_as_needed()
        segments = tuple(segment.info for segment in self.segments)
        if segments == self._base.segments and not self.records and self._settled == self._base.settled:
            return self.roll_back()
        values = self.records
        for segment in self.segments:
            values.update(segment.changed)
        self.make_room(payload_bytes(values))
        manifest = Manifest(self._base.commit + 1, self._next_id, segments, self.settings, self._settled)
        self._batch.publish(manifest, values)

    def roll_back(self) -> None:
        """Sweeps away all that the published manifest does not list, which is right even just after a commit."""
        with self._environment.reading() as view:
            published = view.manifest.segment_ids
        self._batch.sweep(published)


@scope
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
            # Garbage collection throws GeneratorExit, perhaps in the middle of a search, where nothing may be written.
            if os.getpid() == process and not isinstance(failure, GeneratorExit):
                with suppress(Error):  # Nothing was published, and the next writer sweeps.
                    draft.roll_back()
            raise
