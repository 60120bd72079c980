"""A build's first step: each part of the input is dealt by id into one spill file a shard, on the worker's disk."""

import os
import pickle
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple
from uuid import uuid4

import distributed

from .. import Error, InvalidArgument, InvalidDocument
from ..frontend.helpers import encode_id
from .calls import Call
from .disks import RemoteFile

Document = Mapping[str, Any]

BUFFER_BYTES = 32 << 20
SKIPPED = -1  # This stands for a shard's number, in the pile of the bad records' errors.


class Spill(NamedTuple):
    """One part of the input, by shard. A shard that got no document has no file."""

    files: dict[int, RemoteFile]
    counts: Counter[int]


def shard_of(id: str | int, shards: int) -> int:
    """Return the shard, from 0, that a build gives this `id` to: the CRC-32 of its UTF-8, modulo `shards`."""
    return zlib.crc32(encode_id(id)) % shards


class Spiller:
    """Writes one part's files. Each try has files of its own, which nothing knows of until it has finished."""

    def __init__(self, shards: int, scratch: str) -> None:
        self._shards, self._folder = shards, os.path.join(scratch, uuid4().hex)
        self._batches: dict[int, list[bytes]] = defaultdict(list)
        self._size = 0
        self._spill = Spill({}, Counter())
        os.makedirs(self._folder)

    def add(self, document: Document) -> None:
        self._put(_shard_for(document, self._shards), document)

    def skip(self, error: Error) -> None:
        """Errors go to disk too, since there may be one for each record."""
        self._put(SKIPPED, error)

    def finish(self) -> Spill:
        self._flush()
        return self._spill

    def _put(self, pile: int, item: object) -> None:
        self._batches[pile].append(packed := pickle.dumps(item, pickle.HIGHEST_PROTOCOL))
        self._size += len(packed)
        if self._size >= BUFFER_BYTES:
            self._flush()

    def _flush(self) -> None:
        for pile, batch in self._batches.items():
            with open(os.path.join(self._folder, str(pile)), "ab") as file:
                pickle.dump(batch, file, pickle.HIGHEST_PROTOCOL)
                self._spill.files[pile] = RemoteFile(distributed.get_worker().address, file.name, file.tell())
            self._spill.counts[pile] += len(batch)
        self._batches.clear()
        self._size = 0


def read_spill(spilt: RemoteFile, send: Callable[[str, Call[bytes]], bytes], copy: str) -> Iterator[Any]:
    """What was put in it, in order. If it is on another disk, `send` first fetches it into the file `copy`."""
    here = os.path.exists(spilt.path) and os.path.getsize(spilt.path) == spilt.size
    if not here:
        spilt.copy(send, copy)
    with open(spilt.path if here else copy, "rb") as file:
        while file.tell() < spilt.size:
            yield from map(pickle.loads, pickle.load(file))


def _shard_for(document: Document, shards: int) -> int:
    try:
        return shard_of(document["id"], shards)
    except (InvalidArgument, KeyError, TypeError):
        raise InvalidDocument(
            f'a document is a mapping whose "id" is a string or an integer, not {document!r:.120}'
        ) from None
