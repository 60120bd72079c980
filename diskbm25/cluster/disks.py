"""What is on the workers' own disks: finding it, copying it in pieces, and removing it."""

import glob
import os
import shutil
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ..frontend.helpers import Path
from ..shards import ShardLost, ShardName, shard_names
from . import serving
from .calls import Call, Client, call_all

PIECE_BYTES = 8 << 20
_SCRATCH = ".scratch-"


class RemoteFile(NamedTuple):
    worker: str
    path: str
    size: int

    def copy(self, send: Callable[[str, Call[bytes]], bytes], destination: str) -> None:
        with open(destination, "wb") as file:
            for start in range(0, self.size, PIECE_BYTES):
                file.write(send(self.worker, partial(_read, self.path, start, min(PIECE_BYTES, self.size - start))))


def scratch_folder(folder: str, job: str) -> str:
    """Names the folder of a job's unfinished files. It is beside the shards, so that one can be renamed into place."""
    return os.path.join(folder, _SCRATCH + job)


def locate(client: Client, folder: str) -> dict[ShardName, str]:
    """A worker for each shard that any can see. Workers that have the same disk share its shards out."""
    seen = call_all(client, partial(_list, folder))
    load: Counter[str] = Counter()
    holders = {}
    for name in sorted({name for names in seen.values() for name in names}):
        holders[name] = min((worker for worker in seen if name in seen[worker]), key=load.__getitem__)
        load[holders[name]] += 1
    return holders


def remove(client: Client, folder: Path) -> int:
    """Delete the shards in a folder, and what an interrupted build left there, on every worker.

    Args:
        client: A `distributed.Client`, such as `connect` gives.
        folder: The folder that `build` was given.

    Returns:
        How many shards there were.
    """
    found = locate(client, os.fspath(folder))
    discard(client, os.fspath(folder), "*", shards=True)
    return len(found)


def discard(client: Client, folder: str, job: str, *, shards: bool = False) -> None:
    """Delete a job's unfinished files, or every job's for `*`, and perhaps its shards."""
    call_all(client, partial(_discard, folder, job, shards))


# On a worker


def _list(folder: str, _: str) -> set[ShardName]:
    return set(shard_names(folder))


def _read(path: str, start: int, size: int, worker: str) -> bytes:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        file.seek(start)
        if len(piece := file.read(size)) == size:
            return piece
    raise ShardLost(f"{path} on the worker at {worker} was removed or cut short while it was copied; try again")


def _discard(folder: str, job: str, shards: bool, _: str) -> None:
    """Unfinished files go first, so that a task that is still running has nothing to rename into place."""
    for scratch in glob.glob(scratch_folder(glob.escape(folder), job)):
        _delete(scratch)
    if shards:
        serving.close_all(folder)
        with suppress(FileNotFoundError):
            for name in shard_names(folder):
                if job in ("*", name.build):
                    _delete(os.path.join(folder, str(name)))
        with suppress(OSError):  # The folder stays if it holds something else.
            os.rmdir(folder)


def _delete(tree: str) -> None:
    """Removes a folder. Workers that share a disk all do so at once, so a file that has gone is no error."""
    shutil.rmtree(tree, ignore_errors=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(tree)
