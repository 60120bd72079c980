"""A segment with deletes that are not yet committed."""

import struct
from collections import deque
from collections.abc import Iterable

from .. import tuning
from ..storage import keys
from ..storage.manifest import SegmentInfo
from ..storage.segment import Get, OpenSegment, fetch_tombstones

_DEATH = struct.Struct("<II")  # a document, and how many of the segment's died before it


class EditedSegment:
    def __init__(self, info: SegmentInfo, get: Get, opened: OpenSegment | None = None) -> None:
        changed: dict[bytes, bytes] = {}
        self.info = info
        self.changed = changed  # pages to write in the transaction that publishes `info`
        # Not through self: a cycle would keep pages alive.
        self._get: Get = lambda key, ahead=0: changed.get(key) or get(key, ahead)
        self._opened = opened

    def open(self) -> OpenSegment:
        if self._opened is None or self._opened.info != self.info:
            self._opened = OpenSegment(self.info, self._get, self._opened)
        return self._opened

    def close(self) -> None:
        """Let go of every pointer into the map."""
        self._opened = None

    def delete(self, documents: Iterable[int]) -> int:
        """They are live, and distinct. Returns how many there were."""
        before, reader = self.info, self.open().reader()
        dead, length = before.dead, before.live_length
        pages: dict[int, bytearray] = {}
        deaths: deque[tuple[int, int]] = deque(maxlen=tuning.recent_deletes)
        for document in documents:
            number, within = divmod(document // 8, before.page_size)
            if number not in pages:
                pages[number] = bytearray(fetch_tombstones(self._get, before, number)[: before.page_size])
            pages[number][within] |= 1 << document % 8
            deaths.append((document, dead))
            dead += 1
            length -= reader.length(document)
        if deaths:
            for number, page in pages.items():
                self._change("tombstones", number, bytes(page))
            self.info = before._replace(dead=dead, live_length=length, recent=self._list_recent(deaths, dead))
        return dead - before.dead

    def _list_recent(self, deaths: Iterable[tuple[int, int]], dead: int) -> int:
        """Add to the list of the latest deletes, and return its length."""
        earlier = _DEATH.iter_unpack(self.open().kernel.streams["recent"].read(0, _DEATH.size * self.info.recent))
        recent = sorted(death for death in (*earlier, *deaths) if death[1] >= dead - tuning.recent_deletes)
        listed, size = b"".join(_DEATH.pack(*death) for death in recent), self.info.page_size
        for start in range(0, len(listed), size):
            self._change("recent", start // size, listed[start : start + size])
        return len(recent)

    def _change(self, stream: str, number: int, page: bytes) -> None:
        key = keys.page_key(self.info.id, stream, number)
        self.changed[key] = keys.seal_page(key, page)
