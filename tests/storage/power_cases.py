"""The cases of test_power.py. They need the shim, so they run in a process of their own, which prints the verdicts."""

import json
import sys
from errno import EIO, ENOSPC
from functools import partial
from pathlib import Path
from random import Random

from diskbm25 import CorruptIndex, Index, SnapshotExpired, StorageError
from tools.crash import Broken
from tools.power.scenarios import COMMIT, SCENARIOS, Scenario
from tools.power.shim import Fault, Kind, Recorder, Syncs
from tools.power.trials import Run, Workshop, failure_of

from ..support import tuned
from .support import generation, whole_generation

ONE_COMMIT = Scenario(0, [COMMIT])


def last_call(events, kind):
    return [event.call for event in events if event.kind == kind][-1]


def sync_after_install(run):
    return last_call(run.events, Kind.RENAME) + 1


def cut_at_acknowledgements(run):
    for position in run.acknowledgements:
        run.cut(position, Random(0), survival=0)


def a_new_index_and_its_new_ancestors_last(workshop):
    cut_at_acknowledgements(Run(workshop, SCENARIOS["creation"]))


def a_compacted_index_keeps_its_permissions(workshop):
    cut_at_acknowledgements(Run(workshop, SCENARIOS["compact"]))


def a_merge_syncs_the_removal_of_its_parts_before_it_installs(workshop):
    events = Run(workshop, SCENARIOS["merge"]).events
    removal = [event for event in events if event.kind == Kind.REMOVE and event.payload == b"data.parts"][-1]
    between = [event for event in events if removal.call < event.call < last_call(events, Kind.RENAME)]
    assert any(event.kind == Kind.SYNC and event.inode == removal.folder for event in between)


def a_creation_that_fails_at_its_last_sync_leaves_no_index(workshop):
    scenario = SCENARIOS["creation"]
    Run(workshop, scenario, Fault(sync_after_install(Run(workshop, scenario)), EIO)).cut_after_fault(Random(0))


def a_failed_merge_names_its_destination(workshop):
    Run(workshop, SCENARIOS["merge"], Fault(12, ENOSPC))


def a_commit_lasts_after_a_compaction_failed_to_sync(workshop):
    scenario = SCENARIOS["compact"]
    Run(workshop, scenario, Fault(sync_after_install(Run(workshop, scenario)), EIO)).cut_after_fault(Random(0))


def a_commit_whose_meta_page_failed_stays_undone(workshop):
    run = Run(workshop, ONE_COMMIT, Fault(last_call(Run(workshop, ONE_COMMIT).events, Kind.WRITE_SYNC), EIO))
    for seed in range(8):
        run.cut(run.failed_at, Random(seed), survival=0.5)


def a_snapshot_says_why_a_failed_meta_page_ended_it(workshop):
    def add_twice(fault):
        with workshop.scratch() as path, Index.create(path) as index, tuned(snapshot_grace_seconds=0):
            index.add(generation(0))
            with index.snapshot() as snapshot, Recorder(path, fault) as recorder:
                try:
                    index.add(generation(1))
                except StorageError:
                    recorder.take_fault()
                    assert whole_generation(index) == 0
                    len(snapshot)
        return recorder.events

    try:
        add_twice(Fault(last_call(add_twice(None), Kind.WRITE_SYNC), ENOSPC))
    except SnapshotExpired as error:
        assert "failed write" in str(error)
    else:
        raise AssertionError("the snapshot outlived its map")


def the_audit_notices_each_kind_of_missing_sync(workshop):
    for ignored in Syncs:
        try:
            cut_at_acknowledgements(Run(workshop, SCENARIOS["creation"], ignored=ignored))
        except (Broken, CorruptIndex):
            continue
        raise AssertionError(f"{ignored!r} went unnoticed")


CASES = [
    a_new_index_and_its_new_ancestors_last,
    a_compacted_index_keeps_its_permissions,
    a_merge_syncs_the_removal_of_its_parts_before_it_installs,
    a_creation_that_fails_at_its_last_sync_leaves_no_index,
    a_failed_merge_names_its_destination,
    a_commit_lasts_after_a_compaction_failed_to_sync,
    a_commit_whose_meta_page_failed_stays_undone,
    a_snapshot_says_why_a_failed_meta_page_ended_it,
    the_audit_notices_each_kind_of_missing_sync,
]

if __name__ == "__main__":
    workshop = Workshop(Path(sys.argv[1]))
    print(json.dumps({case.__name__: failure_of(partial(case, workshop)) for case in CASES}))
