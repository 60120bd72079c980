"""A worker's side of a search: its open shards, and the snapshots that it holds between a search's rounds."""

import os
import threading
from collections.abc import Mapping
from typing import NamedTuple

from .. import AnalyzerFunction, Index, Snapshot, SnapshotExpired
from ..shards import Question, ShardLost, ShardName
from .calls import Answer

LEASE_SECONDS = 300  # A client that has not come back for its next round by then is taken for dead.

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


def answer_held(
    lease: str, is_first: bool, is_last: bool, placement: Placement, question: Question[Answer], worker: str
) -> dict[ShardName, Answer]:
    """Answers from snapshots that are kept from a search's first round to its last. A dropped one closes itself."""
    if worker not in placement.holders.values():
        return {}
    if is_first:
        snapshots = {name: index.snapshot() for name, index in placement.held_by(worker).items()}
    elif not (snapshots := release(lease, worker)):
        raise SnapshotExpired(f"a search's rounds were over {LEASE_SECONDS} s apart; send fewer queries at a time")
    answers = {name: question(snapshot) for name, snapshot in snapshots.items()}
    if not is_last:
        expiry = threading.Timer(LEASE_SECONDS, release, (lease, worker))
        expiry.daemon = True
        _leases[lease, worker] = snapshots, expiry
        expiry.start()
    return answers


def release(lease: str, worker: str) -> dict[ShardName, Snapshot]:
    snapshots, expiry = _leases.pop((lease, worker), ({}, None))
    if expiry is not None:
        expiry.cancel()
    return snapshots


def close_all(folder: str) -> None:
    """Lets go of a folder's open shards. Each closes once the searches that are using it have ended."""
    for path in list(_open):
        if os.path.dirname(path) == os.path.abspath(folder):
            _open.pop(path, None)
