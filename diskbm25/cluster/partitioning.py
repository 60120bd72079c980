"""A build's first step: each part of the input is dealt by id into one spill file a shard, on the worker's disk."""

import os
import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from uuid import uuid4

import distributed

from .. import InvalidArgument, InvalidDocument
from ..frontend.helpers import encode_id
from .calls import call_peer
from .disks import RemoteFile

Document = Mapping[str, Any]
Spill = dict[int, RemoteFile]  # by shard, for those that get a document

BUFFER_BYTES = 32 << 20


def shard_of(id: str | int, shards: int) -> int:
    """The shard that a build gives this id to: the CRC-32 of its UTF-8, modulo the number of shards."""
    return zlib.crc32(encode_id(id)) % shards


def spill(documents: Iterable[Document], shards: int, scratch: str) -> Spill:
    """Each try writes files of its own, which nothing knows of until it has finished."""
    os.makedirs(folder := os.path.join(scratch, uuid4().hex))
    worker, files = distributed.get_worker().address, {}
    for batches in _deal(documents, shards):
        for shard, batch in batches.items():
            with open(os.path.join(folder, str(shard)), "ab") as file:
                pickle.dump(batch, file, pickle.HIGHEST_PROTOCOL)
                files[shard] = RemoteFile(worker, file.name, file.tell())
    return files


def read_spill(spilt: RemoteFile, copy: str) -> Iterator[Document]:
    """Its documents, in order. If it is on another disk, they come by way of the file `copy`."""
    here = os.path.exists(spilt.path) and os.path.getsize(spilt.path) == spilt.size
    if not here:
        spilt.copy(call_peer, copy)
    with open(spilt.path if here else copy, "rb") as file:
        while file.tell() < spilt.size:
            yield from map(pickle.loads, pickle.load(file))


def _deal(documents: Iterable[Document], shards: int) -> Iterator[dict[int, list[bytes]]]:
    batches: dict[int, list[bytes]] = defaultdict(list)
    size = 0
    for document in documents:
        packed = pickle.dumps(document, pickle.HIGHEST_PROTOCOL)
        batches[_shard_for(document, shards)].append(packed)
        size += len(packed)
        if size >= BUFFER_BYTES:
            yield batches
            batches.clear()
            size = 0
    yield batches


def _shard_for(document: Document, shards: int) -> int:
    try:
        return shard_of(document["id"], shards)
    except (InvalidArgument, KeyError, TypeError):
        raise InvalidDocument(
            f'a document is a mapping whose "id" is a string or an integer, not {document!r:.120}'
        ) from None
