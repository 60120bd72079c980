"""A worker's side of a search: its open shards, and the snapshots that it holds between the two rounds."""

import os
import threading
from collections.abc import Mapping
from typing import NamedTuple

from .. import AnalyzerFunction, Index, Snapshot, SnapshotExpired
from ..shards import Question, ShardLost, ShardName
from .calls import Answer

LEASE_SECONDS = 300  # after which a client that has not come back for the second round is taken for dead

_open: dict[str, Index] = {}
_leases: dict[tuple[str, str], tuple[dict[ShardName, Snapshot], threading.Timer]] = {}


class Placement(NamedTuple):
    """Which worker answers for each shard."""

    folder: str
    holders: Mapping[ShardName, str]
    analyzer: AnalyzerFunction | None

    def held_by(self, worker: str) -> dict[ShardName, Index]:
        return {name: self.open(name) for name, holder in self.holders.items() if holder == worker}

    def open(self, name: ShardName) -> Index:
        path = os.path.abspath(os.path.join(self.folder, str(name)))
        if not os.path.isdir(path):
            _open.pop(path, None)
            raise ShardLost(f"{path} is no longer on its worker's disk; put it back, or build again")
        index = _open.get(path)
        if index is None:
            index = _open[path] = Index.open(path, readonly=True, analyzer=self.analyzer)
        return index


def answer(placement: Placement, question: Question[Answer], worker: str) -> dict[ShardName, Answer]:
    return {name: question(index) for name, index in placement.held_by(worker).items()}


def answer_first(lease: str, placement: Placement, question: Question[Answer], worker: str) -> dict[ShardName, Answer]:
    """And keep the snapshots for `answer_second`. One that is dropped closes itself."""
    snapshots = {name: index.snapshot() for name, index in placement.held_by(worker).items()}
    answers = {name: question(snapshot) for name, snapshot in snapshots.items()}
    if snapshots:
        expiry = threading.Timer(LEASE_SECONDS, release, (lease, worker))
        expiry.daemon = True
        _leases[lease, worker] = snapshots, expiry
        expiry.start()
    return answers


def answer_second(lease: str, placement: Placement, question: Question[Answer], worker: str) -> dict[ShardName, Answer]:
    if worker not in placement.holders.values():
        return {}
    snapshots = release(lease, worker)
    if not snapshots:
        raise SnapshotExpired(f"a search's two rounds were over {LEASE_SECONDS} s apart; send fewer queries at a time")
    return {name: question(snapshot) for name, snapshot in snapshots.items()}


def release(lease: str, worker: str) -> dict[ShardName, Snapshot]:
    snapshots, expiry = _leases.pop((lease, worker), ({}, None))
    if expiry is not None:
        expiry.cancel()
    return snapshots


def close_all(folder: str) -> None:
    """Each closes once the searches that are using it have ended."""
    for path in list(_open):
        if os.path.dirname(path) == os.path.abspath(folder):
            _open.pop(path, None)
