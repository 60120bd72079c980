"""The client's side of shards that stay on the workers."""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

from .. import AnalyzerFunction, IndexExists, IndexNotFound, MergeReport, Reader, merge
from ..frontend.helpers import Path
from ..shards import Ask, Question, Sharded, ShardLost, ShardName, refuse_overlap, whole_build
from . import serving
from .calls import Answer, Call, Client, call_all, call_one
from .disks import RemoteFile, discard, locate, scratch_folder
from .partitioning import shard_of
from .serving import Placement


class BuildReport(NamedTuple):
    """What a build did with its records.

    Attributes:
        added: The records that were indexed.
        replaced: Those of them that had the id of an earlier one.
        skipped: The bad records that were passed over.
    """

    added: int
    replaced: int
    skipped: int


class ClusterShards(Sharded):
    """The shards that `build` left in a folder of the workers' disks, searched there as one index.

    Any call raises `ShardLost` if a worker that has a shard is gone.

    Args:
        client: A `distributed.Client`, such as `connect` gives.
        folder: The folder that `build` was given.
        analyzer: The function that the shards were built with, if any.

    Attributes:
        report: What the build did. Only the shards that `build` returns have one.

    Raises:
        IndexNotFound: No worker has shards in the folder.
        ShardLost: Some of the shards are missing.
    """

    report: BuildReport | None = None

    def __init__(self, client: Client, folder: Path, *, analyzer: AnalyzerFunction | None = None) -> None:
        self._client, self._folder, self._analyzer = client, os.fspath(folder), analyzer
        self._placement = self._locate()
        self._require_agreement()

    @property
    def workers(self) -> list[str]:
        """The address of the worker that answers for each shard."""
        return list(self._placement.holders.values())

    def check_disjoint(self) -> None:
        """Raises `InvalidArgument` if two shards have the same id. Only ids outside their own shard travel."""
        strays = [id for ids in self._ask(_strays) for id in ids]
        holders: dict[str, int] = {}
        for number, ids in enumerate(self._ask(partial(_present, ids=strays))):
            for id in ids:
                if holders.setdefault(id, number) != number:
                    refuse_overlap(id, [holders[id], number])

    def download(self, folder: Path) -> list[str]:
        """Copy the shards to this machine, for `Shards.open`.

        Args:
            folder: A new or empty folder.

        Returns:
            The copies' paths, in shard order.

        Raises:
            IndexExists: The path is taken.
        """
        _require_vacant(folder)
        with _beside(folder) as scratch:
            self._with_placement(partial(self._copy, os.path.join(scratch, "shards")))
            os.rename(os.path.join(scratch, "shards"), folder)
        return [os.path.join(folder, str(name)) for name in self._placement.holders]

    def merge(self, destination: Path, *, memory_mb: float = 256) -> MergeReport:
        """Make one index of the shards on this machine. They stay on the workers too.

        `destination`, `memory_mb`, the result and the errors are those of `diskbm25.merge`.
        """
        _require_vacant(destination)
        with _beside(destination) as scratch:
            return merge(self.download(os.path.join(scratch, "shards")), destination, memory_mb=memory_mb)

    def __repr__(self) -> str:
        return f"<ClusterShards {self._folder!r}, {len(self.workers)} shards>"

    def _locate(self) -> Placement:
        holders = locate(self._client, self._folder)
        whole_build(holders, f"{self._folder} on the cluster's workers")
        return Placement(self._folder, holders, self._analyzer)

    def _with_placement(self, act: Callable[[Placement], Answer]) -> Answer:
        """A worker that restarts has a new address and the same disk, so look again before giving up."""
        try:
            return act(self._placement)
        except ShardLost:
            try:
                self._placement = self._locate()
            except IndexNotFound:
                raise ShardLost(f"no worker has the shards in {self._folder} any more; bring them back") from None
        return act(self._placement)

    def _round(self, placement: Placement, call: Call[dict[ShardName, Answer]]) -> list[Answer]:
        answers = {name: answer for held in call_all(self._client, call).values() for name, answer in held.items()}
        for name, worker in placement.holders.items():
            if name not in answers:
                raise ShardLost(f"the worker at {worker}, which has {name}, did not answer; bring it back")
        return [answers[name] for name in placement.holders]

    def _ask(self, question: Question[Answer]) -> list[Answer]:
        return self._with_placement(
            lambda placement: self._round(placement, partial(serving.answer, placement, question))
        )

    def _converse(self, work: Callable[[Ask], Answer]) -> Answer:
        def converse(placement: Placement) -> Answer:
            lease, is_first, is_held = uuid4().hex, True, True

            def ask(question: Question[Any], is_last: bool = False) -> list[Any]:
                nonlocal is_first, is_held
                call = partial(serving.answer_held, lease, is_first, is_last, placement, question)
                answers = self._round(placement, call)
                is_first, is_held = False, not is_last
                return answers

            try:
                return work(ask)
            finally:
                if is_held:
                    with suppress(Exception):  # The lease runs out by itself.
                        call_all(self._client, partial(_abandon, lease))

        return self._with_placement(converse)

    def _copy(self, destination: str, placement: Placement) -> None:
        job, send = uuid4().hex, partial(call_one, self._client)
        shutil.rmtree(destination, ignore_errors=True)  # An earlier try may have left part of a copy.
        for name, worker in placement.holders.items():
            os.makedirs(copy := os.path.join(destination, str(name)))
            try:
                for file in send(worker, partial(_back_up, placement, name, job)):
                    file.copy(send, os.path.join(copy, os.path.basename(file.path)))
            finally:
                discard(self._client, self._folder, job)


def _require_vacant(path: Path) -> None:
    """Refuses a path that is taken before the long copy starts, and not after it."""
    if os.path.lexists(path) and (not os.path.isdir(path) or os.listdir(path)):
        raise IndexExists(f"{os.fspath(path)} already exists; choose a new path")


def _beside(path: Path) -> "tempfile.TemporaryDirectory[str]":
    """A scratch folder on the same disk, which has the room that the system's temporary folder may lack."""
    os.makedirs(parent := os.path.dirname(os.path.abspath(path)), exist_ok=True)
    return tempfile.TemporaryDirectory(prefix=".download-", dir=parent)


# On a worker


def _abandon(lease: str, worker: str) -> None:
    serving.release(lease, worker)


def _back_up(placement: Placement, name: ShardName, job: str, worker: str) -> list[RemoteFile]:
    """The shard's own files may change, and to read LMDB's lock file would drop this process's locks."""
    copy = os.path.join(scratch_folder(placement.folder, job), str(name))
    placement.open(name).backup(copy)
    return [RemoteFile(worker, file.path, file.stat().st_size) for file in os.scandir(copy)]


def _strays(shard: Reader) -> list[str]:
    name = ShardName.parse(os.path.basename(shard.path))
    return [id for id in shard.ids() if name is None or shard_of(id, name.of) != name.number]


def _present(shard: Reader, ids: list[str]) -> list[str]:
    return [id for id in ids if id in shard]
