"""Building shards: deal the input into spill files, then index each shard's spills in the order of the input.

A task's files appear whole or not at all, so Dask may run it twice, and we may too when its worker's disk is gone.
"""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

import distributed
from dask.delayed import delayed

from .. import Error, Index, IndexExists, InvalidDocument, Settings, system
from ..frontend.checking import document_checker
from ..frontend.helpers import Path, whole_number
from ..frontend.settings import usual_stop_words
from ..shards import ShardLost, ShardName
from ..sources import BadInput, Corpus
from .calls import Client, ClusterError, call_one, call_peer
from .disks import RemoteFile, discard, locate, scratch_folder
from .inputs import Parts, parts_of
from .partitioning import SKIPPED, Document, Spill, Spiller, read_spill
from .progress import Meter, Progress, Ticker
from .searching import BuildReport, ClusterShards

OnError = Callable[[Error], object]

ROUNDS = 4  # What lost workers had is redone, in up to so many rounds.


class _Job(NamedTuple):
    folder: str
    build: str
    shards: int
    memory_mb: float
    settings: Mapping[str, Any]
    chosen: Settings  # These are the settings as the client's packages resolved them.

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
    on_error: OnError | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> ClusterShards:
    """Index a Dask bag, a Dask dataframe or files into `folder` on the workers' own disks.

    Args:
        client: A `distributed.Client`, such as `connect` gives.
        source: The bag, the dataframe, or the paths of the files.
        folder: The path, on each worker's own disk, under which the shards are made.
        shards: How many to make. By default there is one for each worker.
        id: The key that holds each record's id.
        memory_mb: The memory for the postings of each shard that is being built.
        read_options: Those of `sources.read`.
        on_error: It is called in this process with each bad record's error, and the record is passed over.
        progress: It is called now and then with the stage, "reading" or "indexing", the number of documents that have
            been through it, and the number in all, which is None while reading.
        **settings: Those of `Index.create`.

    Returns:
        The shards, whose `report` says how many records were added, replaced and passed over.

    Raises:
        BadInput, InvalidDocument: A record is bad and there is no `on_error`, or every record is bad.
        IndexExists: The folder already holds shards.
        ClusterError: Workers were lost again and again. A build that fails for any reason removes what it made.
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
        added, skipped = _Run(client, job, parts, on_error, progress).run()
    except BaseException:
        with suppress(Exception):  # The first error says more than one from cleaning up would.
            discard(client, job.folder, job.build, shards=True)
        raise
    discard(client, job.folder, job.build)
    built = ClusterShards(client, job.folder, analyzer=settings.get("analyzer"))
    built.report = BuildReport(added, added - len(built), skipped)
    return built


class _Run:
    """The client's side of a build. It starts the tasks, and starts again those whose files were lost."""

    def __init__(
        self, client: Client, job: _Job, parts: Parts, on_error: OnError | None, progress: Progress | None
    ) -> None:
        self._client, self._job, self._parts, self._on_error = client, job, parts, on_error
        self._reading, self._indexing = Meter(job.build, "reading", progress), Meter(job.build, "indexing", progress)
        self._spills: dict[int, Spill] = {}
        self._counts: dict[int, Counter[int]] = {}  # These are of the parts whose bad records have been reported.

    def run(self) -> tuple[int, int]:
        """Returns how many documents were added, and how many bad records were passed over."""
        missing = set(range(self._job.shards))
        for _ in range(ROUNDS):
            self._deal()
            if len(self._spills) < len(self._parts.each):
                continue
            counts = sum(self._counts.values(), Counter[int]())
            skipped = counts.pop(SKIPPED, 0)
            if skipped and not counts:
                raise BadInput(f"every record was bad ({skipped:,} in all), so no shards were made")
            self._indexing.total = counts.total()
            missing = self._index(missing)
            self._indexing.update((shard, count) for shard, count in counts.items() if shard not in missing)
            if not missing:
                return counts.total(), skipped
        raise ClusterError(f"workers were lost in each of {ROUNDS} rounds of the build; their logs may say why")

    def _deal(self) -> None:
        alive, job = self._client.nthreads(), self._job
        self._forget(lambda file: file.worker not in alive)
        undealt = [n for n in range(len(self._parts.each)) if n not in self._spills]
        task = partial(_deal, job, self._parts.read, self._on_error is not None, self._reading.topic)
        deal = delayed(task, name=f"deal-{job.build}")
        spills = _compute(self._client, [deal(n, self._parts.each[n]) for n in undealt], self._reading)
        for n, spill in zip(undealt, spills, strict=True):
            if n in self._counts or self._report_skipped(spill):
                self._spills[n], self._counts[n] = spill, spill.counts
        self._reading.update((n, counts.total() - counts[SKIPPED]) for n, counts in self._counts.items())

    def _report_skipped(self, spill: Spill) -> bool:
        """Returns False, having reported none, if their file has been lost."""
        if self._on_error is not None and SKIPPED in spill.files:
            with tempfile.TemporaryDirectory() as folder:
                copy = os.path.join(folder, "skipped")
                try:
                    for error in read_spill(spill.files[SKIPPED], partial(call_one, self._client), copy):
                        self._on_error(error)
                except ShardLost:
                    return False
        return True

    def _index(self, shards: set[int]) -> set[int]:
        """Makes these shards, and returns all that are then missing."""
        job, tasks = self._job, []
        for shard in sorted(shards):
            files = [spill.files[shard] for _, spill in sorted(self._spills.items()) if shard in spill.files]
            task = partial(_index, job, shard, files, self._indexing.topic)
            tasks.append(delayed(task, name=f"index-{job.build}-{shard}")())
        self._forget(_compute(self._client, tasks, self._indexing).__contains__)
        built = {name.number for name in locate(self._client, job.folder) if name.build == job.build}
        return set(range(job.shards)) - built

    def _forget(self, is_lost: Callable[[RemoteFile], bool]) -> None:
        self._spills = {n: spill for n, spill in self._spills.items() if not any(map(is_lost, spill.files.values()))}


def _compute(client: Client, tasks: list[Any], meter: Meter) -> list[Any]:
    futures = client.compute(tasks)
    try:
        meter.follow(client, futures)
        return client.gather(futures)  # type: ignore[no-any-return]
    except distributed.KilledWorker:
        raise ClusterError(
            "a task of the build killed each worker that ran it; if they lack memory, lower memory_mb or use "
            "smaller partitions"
        ) from None
    finally:
        client.cancel(futures)


# Tasks


def _deal(
    job: _Job, read: Callable[..., Iterable[Document]], skips_bad: bool, topic: str, number: int, part: Any
) -> Spill:
    spiller = Spiller(job.shards, job.scratch)
    documents = _sound(job, read(part, on_error=spiller.skip), spiller.skip) if skips_bad else read(part)
    for document in Ticker(topic, number).counting(documents):
        spiller.add(document)
    return spiller.finish()


def _sound(job: _Job, documents: Iterable[Document], on_error: OnError) -> Iterator[Document]:
    """Documents are checked before they are spilt, while their files and lines are still known."""
    check = document_checker(job.chosen, job.settings.get("analyzer"))
    for document in documents:
        try:
            check(document)
        except InvalidDocument as error:
            on_error(documents.blame(error) if isinstance(documents, Corpus) else error)
        else:
            yield document


def _index(job: _Job, shard: int, files: list[RemoteFile], topic: str) -> RemoteFile | None:
    """Make the shard, or return the spill file that has been lost."""
    finished = os.path.join(job.folder, str(ShardName(shard, job.shards, job.build)))
    if os.path.exists(finished):
        return None
    os.makedirs(job.scratch, exist_ok=True)
    ticker = Ticker(topic, shard)
    with tempfile.TemporaryDirectory(dir=job.scratch, ignore_cleanup_errors=True) as own:
        with Index.create(os.path.join(own, "growing"), **_settings(job)) as index:
            try:
                with index.writer(job.memory_mb) as writer:
                    for file in files:
                        writer.add(ticker.counting(read_spill(file, call_peer, os.path.join(own, "spill"))))
            except ShardLost:
                return file
            index.optimize()
            index.backup(compact := os.path.join(own, "compact"))
        try:
            os.rename(compact, finished)
        except OSError:
            if not os.path.exists(finished):  # If it exists, another try was first, with the same documents.
                raise
    system.sync(job.folder)  # so that the rename outlasts a power cut
    return None


def _settings(job: _Job) -> Mapping[str, Any]:
    """A worker's packages may have other stop words than the client's, which are then given as a list.

    They are not given otherwise, since a reindex into another language would keep them as the user's own.
    """
    is_usual = not job.chosen.own_stop_words and usual_stop_words(job.chosen) == job.chosen.stop_words
    return job.settings if is_usual else {**job.settings, "stop_words": job.chosen.stop_words}
