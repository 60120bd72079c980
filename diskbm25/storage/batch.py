"""A writer's way into LMDB: values wait on the heap, and go down in bounded transactions."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from .. import tuning
from ..errors import CorruptIndex, StorageError
from ..kernel.base.streams import Sink
from . import keys
from .environment import Environment
from .manifest import Manifest, manifest_values
from .segment import Store

_SWEPT_A_TRANSACTION = 1024  # pages


class Batch:
    """Readers look only at segments that the manifest lists, so nothing shows before `publish`."""

    def __init__(self, environment: Environment, most_pending: float) -> None:
        self.most_pending = min(most_pending, tuning.transaction_bytes)
        self._environment = environment
        self._pending: dict[bytes, bytes] = {}
        self._pending_bytes = 0

    @property
    def store(self) -> Store:
        """A store that also gives the pages that this batch has not yet written."""
        return Store(lambda key: self._pending.get(key) or self._environment.get(key), self._environment.read_ahead)

    def sink(self, segment: int, stream: str, page_size: int) -> Sink:
        def emit(number: int, page: bytes) -> None:
            key = keys.page_key(segment, stream, number)
            self._pending[key] = keys.seal_page(key, page)
            self._pending_bytes += len(page)
            if self._pending_bytes >= self.most_pending:
                self._write({})

        return Sink(page_size, emit)

    def publish(self, manifest: Manifest, values: Mapping[bytes, bytes | None]) -> None:
        """Commits the manifest. `values` change with it, and None removes one."""
        live = manifest.segment_ids
        self._forget_pending(live)
        retired = self._strays(live)
        self._write({**retired, **values, **manifest_values(manifest)})
        if len(retired) == _SWEPT_A_TRANSACTION:
            with suppress(StorageError, CorruptIndex):  # The commit stands, and the next writer sweeps.
                self.sweep(live)

    def sweep(self, keep: Collection[int]) -> None:
        """Free every other segment: retired ones, and what a crash or a rollback left."""
        self._forget_pending(keep)
        while strays := self._strays(keep):
            with self._environment.connected() as connection:
                connection.write(strays)

    def _write(self, values: Mapping[bytes, bytes | None]) -> None:
        """Writes the pending pages and these values in one transaction."""
        with self._environment.connected() as connection:
            connection.write({**self._pending, **values})
        self._pending, self._pending_bytes = {}, 0

    def _forget_pending(self, keep: Collection[int]) -> None:
        self._pending = {key: value for key, value in self._pending.items() if keys.segment_of(key) in keep}
        self._pending_bytes = sum(map(len, self._pending.values()))

    def _strays(self, keep: Collection[int]) -> dict[bytes, None]:
        """One transaction's worth of removals of the pages of segments that are not kept."""
        strays: list[bytes] = []
        start = keys.SEGMENTS
        with self._environment.connected() as connection:
            while (room := _SWEPT_A_TRANSACTION - len(strays)) and (first := connection.scan(start, keys.SEGMENTS, 1)):
                segment = keys.segment_of(first[0])
                prefix = keys.segment_prefix(segment)
                if segment not in keep or not first[0].startswith(prefix):
                    run = connection.scan(first[0], prefix, room)
                    # A kept page whose key is damaged can pass for a stray. Keys are in order, so it is at an end.
                    for key in {*first, *run[-1:]}:
                        keys.unseal(key, connection.get(key))
                    strays += run
                start = keys.segment_prefix(segment + 1)
        return dict.fromkeys(strays)
