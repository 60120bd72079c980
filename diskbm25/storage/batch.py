"""A writer's way into LMDB: values wait on the heap, and go down in bounded transactions."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any

from .. import tuning
from ..errors import StorageError
from ..kernel.streams import Sink
from . import keys
from .environment import Environment, scan_keys
from .manifest import Manifest, pack_manifest

_SWEPT_A_TRANSACTION = 1024  # pages


class Batch:
    """Readers look only at segments that the manifest lists, so nothing shows before `publish`."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._pending: dict[bytes, bytes] = {}
        self._pending_bytes = 0

    def get(self, key: bytes) -> Any:
        return self._pending.get(key) or self._environment.get(key)

    def sink(self, segment: int, stream: str, page_size: int) -> Sink:
        def emit(number: int, page: bytes) -> None:
            key = keys.page_key(segment, stream, number)
            self._pending[key] = keys.seal_page(key, page)
            self._pending_bytes += len(page)
            if self._pending_bytes >= tuning.transaction_bytes:
                self._spill()

        return Sink(page_size, emit)

    def publish(self, manifest: Manifest, values: dict[bytes, bytes | None]) -> None:
        """The commit. `values` change with it, and None removes one."""
        live = {info.id for info in manifest.segments}
        self._forget_pending(live)
        values = {**self._pending, **values, keys.MANIFEST: pack_manifest(manifest)}
        with self._environment.writing(sum(len(key) + len(value or b"") for key, value in values.items())) as write:
            _apply(write, values)
            more = _sweep(write, live)
        self._pending = {}
        if more:
            with suppress(StorageError):  # the commit stands, and the next writer sweeps
                self.sweep(live)

    def sweep(self, keep: Collection[int]) -> None:
        """Free every other segment: retired ones, and what a crash or a rollback left."""
        self._forget_pending(keep)
        with self._environment:
            more = bool(_strays(self._environment.scan, keep))
        while more:
            with self._environment.writing(0) as write:
                more = _sweep(write, keep)

    def _forget_pending(self, keep: Collection[int]) -> None:
        self._pending = {key: value for key, value in self._pending.items() if keys.segment_of(key) in keep}
        self._pending_bytes = sum(map(len, self._pending.values()))

    def _spill(self) -> None:
        with self._environment.writing(self._pending_bytes) as write:
            _apply(write, self._pending)
        self._pending, self._pending_bytes = {}, 0


def _apply(write: Any, values: Any) -> None:
    """In key order, which lays a stream's pages side by side in the file."""
    for key in sorted(values):
        if values[key] is None:
            write.delete(key)
        else:
            write.put(key, values[key])


def _strays(scan: Callable[[bytes, bytes, int], list[bytes]], keep: Collection[int]) -> list[bytes]:
    """One transaction's worth of the keys of segments that are not kept."""
    strays: list[bytes] = []
    start = keys.SEGMENTS
    while len(strays) < _SWEPT_A_TRANSACTION and (first := scan(start, keys.SEGMENTS, 1)):
        segment = keys.segment_of(first[0])
        if segment not in keep:
            strays += scan(first[0], keys.segment_prefix(segment), _SWEPT_A_TRANSACTION - len(strays))
        start = keys.segment_prefix(segment + 1)
    return strays


def _sweep(write: Any, keep: Collection[int]) -> bool:
    """Returns whether there may be more."""
    strays = _strays(partial(scan_keys, write), keep)
    for key in strays:
        write.delete(key)
    return len(strays) == _SWEPT_A_TRANSACTION
