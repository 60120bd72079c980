"""A segment with deletes that are not yet committed."""

import struct
from collections import deque
from collections.abc import Iterable
from itertools import count, groupby
from operator import sub

from .. import tuning
from ..storage import keys
from ..storage.manifest import SegmentInfo
from ..storage.segment import OpenSegment, Store, fetch_tombstones
from .waste import WASTE, Waste, in_steps, read_waste

_DELETE = struct.Struct("<II")  # This is a document, and how many of the segment's were deleted before it.


class EditedSegment:
    def __init__(self, info: SegmentInfo, store: Store, opened: OpenSegment | None = None) -> None:
        changed: dict[bytes, bytes] = {}
        self.info = info
        self.changed = changed  # These pages are written in the transaction that publishes `info`.
        # This must not refer to `self`, since a cycle would keep pages alive.
        self._store = store._replace(get=lambda key: changed.get(key) or store.get(key))
        self._opened = opened
        self._waste: Waste | None = None

    def open(self) -> OpenSegment:
        if self._opened is None or self._opened.info != self.info:
            self._opened = OpenSegment(self.info, self._store, self._opened)
        return self._opened

    def close(self) -> None:
        """Let go of every pointer into the map."""
        self._opened = None

    @property
    def is_wasteful(self) -> bool:
        """Whether so many of its documents or bytes are dead that it should be rewritten.

        Bytes count only once this commit has deleted some.
        """
        most = tuning.most_dead_if_large if self.info.documents >= tuning.large_segment else tuning.most_dead
        return max(self.info.dead / self.info.documents, self._waste.share_of(self.info) if self._waste else 0) > most

    def delete(self, documents: Iterable[int]) -> int:
        """Deletes documents, which must be live and distinct, and returns how many there were."""
        before = self.info.dead
        for step in in_steps(documents):
            self._count_waste(step)
            self._add_tombstones(step)
        return self.info.dead - before

    def _count_waste(self, documents: list[int]) -> None:
        if not self.is_wasteful:  # Otherwise it is about to be merged away.
            self._waste = (self._waste or read_waste(self._store.get, self.open())).plus(self.open(), documents)
            self._change(WASTE, 0, self._waste.pack())

    def _add_tombstones(self, documents: list[int]) -> None:
        before = self.info
        for number, together in groupby(documents, lambda document: document // 8 // before.page_size):
            page = bytearray(fetch_tombstones(self._store.get, before, number)[: before.page_size])
            for document in together:
                page[document // 8 % before.page_size] |= 1 << document % 8
            self._change("tombstones", number, bytes(page))
        dead = before.dead + len(documents)
        deletes = deque(zip(documents, count(before.dead)), maxlen=tuning.recent_deletes)
        reader = self.open().reader()
        self.info = before._replace(
            dead=dead,
            live_length=before.live_length - sum(map(reader.length, documents)),
            field_lengths=list(map(sub, before.field_lengths, reader.field_lengths(documents))),
            recent=self._list_recent(deletes, dead),
        )

    def _list_recent(self, deletes: Iterable[tuple[int, int]], dead: int) -> int:
        """Add to the list of the latest deletes, and return its length."""
        earlier = _DELETE.iter_unpack(self.open().kernel.streams["recent"].read(0, _DELETE.size * self.info.recent))
        recent = sorted(entry for entry in (*earlier, *deletes) if entry[1] >= dead - tuning.recent_deletes)
        listed, size = b"".join(_DELETE.pack(*entry) for entry in recent), self.info.page_size
        for start in range(0, len(listed), size):
            self._change("recent", start // size, listed[start : start + size])
        return len(recent)

    def _change(self, stream: str, number: int, page: bytes) -> None:
        key = keys.page_key(self.info.id, stream, number)
        self.changed[key] = keys.seal_page(key, page)
