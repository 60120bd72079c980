"""Building shards: deal the input into spill files, then index each shard's spills in the order of the input.

A task's files appear whole or not at all, so Dask may run it twice, and we may too when its worker's disk is gone.
"""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

import distributed
from dask.delayed import delayed

from .. import Index, IndexExists, Settings
from ..frontend.helpers import Path, whole_number
from ..frontend.settings import usual_stop_words
from ..shards import ShardLost, ShardName
from .calls import Client, ClusterError
from .disks import RemoteFile, discard, locate, scratch_folder
from .inputs import Parts, parts_of
from .partitioning import Document, Spill, read_spill, spill
from .searching import ClusterShards

ROUNDS = 4  # of redoing what lost workers had


class _Job(NamedTuple):
    folder: str
    build: str
    shards: int
    memory_mb: float
    settings: Mapping[str, Any]
    chosen: Settings  # what the client's packages made of them

    @property
    def scratch(self) -> str:
        return scratch_folder(self.folder, self.build)


def build(
    client: Client,
    source: Any,
    folder: Path,
    *,
    shards: int | None = None,
    id: str | None = None,
    memory_mb: float = 256,
    read_options: Mapping[str, Any] | None = None,
    **settings: Any,
) -> ClusterShards:
    """Index a Dask bag, a Dask dataframe or files into `folder` on the workers' own disks.

    `settings` are those of `Index.create`, and `read_options` those of `sources.read`. There is a shard for each
    worker unless `shards` says otherwise. A build that fails removes what it made.
    """
    count = max(1, len(client.nthreads())) if shards is None else whole_number("shards", shards, 1)
    with tempfile.TemporaryDirectory() as trial, Index.create(trial, **settings) as index:
        index.writer(memory_mb)  # bad arguments are refused before any work
        chosen = index.settings
    settings.update(fields=dict(chosen.fields), filters=dict(chosen.filters))
    job = _Job(os.fspath(folder), uuid4().hex[:12], count, memory_mb, {**settings, "stop_words": None}, chosen)
    wanted = {"fields": list(chosen.fields), "filters": dict(chosen.filters)}
    parts = parts_of(source, {"id": id, **wanted, **(read_options or {})})
    if locate(client, job.folder):
        raise IndexExists(f"{job.folder} already holds shards on the cluster's workers; remove them, or choose another")
    try:
        _run(client, job, parts)
    except BaseException:
        with suppress(Exception):  # the first error says more
            discard(client, job.folder, job.build, shards=True)
        raise
    discard(client, job.folder, job.build)
    return ClusterShards(client, job.folder, analyzer=settings.get("analyzer"))


def _run(client: Client, job: _Job, parts: Parts) -> None:
    spills: dict[int, Spill] = {}
    missing = set(range(job.shards))
    deal = delayed(partial(_deal, job, parts.read), name=f"deal-{job.build}")
    for _ in range(ROUNDS):
        alive = client.nthreads()
        spills = {n: files for n, files in spills.items() if all(file.worker in alive for file in files.values())}
        undealt = [n for n in range(len(parts.each)) if n not in spills]
        spills.update(zip(undealt, _compute(client, [deal(parts.each[n]) for n in undealt]), strict=True))
        tasks = []
        for shard in sorted(missing):
            files = [spills[n][shard] for n in sorted(spills) if shard in spills[n]]
            tasks.append(delayed(partial(_index, job, shard, files), name=f"index-{job.build}-{shard}")())
        for file in filter(None, _compute(client, tasks)):
            spills = {n: files for n, files in spills.items() if file not in files.values()}
        built = {name.number for name in locate(client, job.folder) if name.build == job.build}
        missing = set(range(job.shards)) - built
        if not missing:
            return
    raise ClusterError(f"workers were lost in each of {ROUNDS} rounds of the build; their logs may say why")


def _compute(client: Client, tasks: list[Any]) -> list[Any]:
    futures = client.compute(tasks)
    try:
        return client.gather(futures)  # type: ignore[no-any-return]
    except distributed.KilledWorker:
        raise ClusterError(
            "a task of the build killed each worker that ran it; if they lack memory, lower memory_mb or use "
            "smaller partitions"
        ) from None
    finally:
        client.cancel(futures)


# Tasks


def _deal(job: _Job, read: Callable[[Any], Iterable[Document]], part: Any) -> Spill:
    return spill(read(part), job.shards, job.scratch)


def _index(job: _Job, shard: int, files: list[RemoteFile]) -> RemoteFile | None:
    """Make the shard, or return the spill file that has been lost."""
    finished = os.path.join(job.folder, str(ShardName(shard, job.shards, job.build)))
    if os.path.exists(finished):
        return None
    os.makedirs(job.scratch, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=job.scratch, ignore_cleanup_errors=True) as own:
        with Index.create(os.path.join(own, "growing"), **_settings(job)) as index:
            try:
                with index.writer(job.memory_mb) as writer:
                    for file in files:
                        writer.add(read_spill(file, os.path.join(own, "spill")))
            except ShardLost:
                return file
            index.optimize()
            index.backup(compact := os.path.join(own, "compact"))
        try:
            os.rename(compact, finished)
        except OSError:
            if not os.path.exists(finished):  # or another try was first, with the same documents
                raise
    _sync(job.folder)
    return None


def _settings(job: _Job) -> Mapping[str, Any]:
    """A worker's packages may have other stop words than the client's, which are then given as a list.

    They are not given otherwise, since a reindex into another language would keep them as the user's own.
    """
    is_usual = not job.chosen.own_stop_words and usual_stop_words(job.chosen) == job.chosen.stop_words
    return job.settings if is_usual else {**job.settings, "stop_words": job.chosen.stop_words}


def _sync(folder: str) -> None:
    """So that the rename outlasts a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
