"""A segment with deletes that are not yet committed."""

import struct
from collections import deque
from collections.abc import Iterable

from .. import tuning
from ..storage import keys
from ..storage.manifest import Get, SegmentInfo
from ..storage.segment import OpenSegment, fetch_tombstones

_DEATH = struct.Struct("<II")  # a document, and how many of the segment's died before it


class EditedSegment:
    def __init__(self, info: SegmentInfo, get: Get) -> None:
        self.info = self._stored = info
        self._get = get
        self._pages: dict[int, bytearray] = {}  # of tombstones, where they have changed
        self._recent: deque[tuple[int, int]] = deque(maxlen=tuning.recent_deletes)
        self._opened: OpenSegment | None = None

    def open(self) -> OpenSegment:
        if self._opened is None or self._opened.info is not self.info:
            self._opened = OpenSegment(self.info, self._get_edited, self._opened)
        return self._opened

    def close(self) -> None:
        """Let go of every pointer into the map."""
        self._opened = None

    def delete(self, documents: Iterable[int]) -> int:
        """They are live, and distinct. Returns how many there were."""
        opened = self.open()
        reader, dead, length = opened.reader(), self.info.dead, self.info.live_length
        for document in documents:
            if not self._pages:
                listed = _DEATH.iter_unpack(opened.kernel.streams["recent"].read(0, 8 * self.info.recent))
                self._recent.extend(sorted(listed, key=lambda death: death[1]))
            number, within = divmod(document // 8, self.info.page_size)
            if number not in self._pages:
                self._pages[number] = bytearray(fetch_tombstones(self._get, self._stored, number))
                del self._pages[number][self.info.page_size :]
            self._pages[number][within] |= 1 << document % 8
            self._recent.append((document, dead))
            dead += 1
            length -= reader.length(document)
        count = dead - self.info.dead
        if count:
            self.info = self.info._replace(dead=dead, live_length=length, recent=len(self._recent))
        return count

    def changed_values(self) -> dict[bytes, bytes]:
        """To be written in the transaction that publishes `info`."""
        pages = [("tombstones", number) for number in self._pages]
        pages += [("recent", number) for number in range(-(-8 * len(self._recent) // self.info.page_size))]
        return {key: self._get_edited(key) for key in (keys.page_key(self.info.id, *page) for page in pages)}

    def _get_edited(self, key: bytes) -> bytes:
        stream, number = keys.stream_of(key), keys.page_of(key)
        if stream == "tombstones" and number in self._pages:
            return keys.seal_page(key, bytes(self._pages[number]))
        if stream == "recent" and self._pages:
            listed = b"".join(_DEATH.pack(*death) for death in sorted(self._recent))
            return keys.seal_page(key, listed[number * self.info.page_size :][: self.info.page_size])
        return self._get(key)  # type: ignore[no-any-return]
