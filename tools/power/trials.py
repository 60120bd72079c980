"""One run of a scenario under the shim, with or without a failing call, and the power cuts that are tried on it."""

import multiprocessing
import os
import shutil
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest import mock

from diskbm25 import Index, tuning
from diskbm25.storage.files import DATA, LMDB_LOCK
from tools.crash import SMALL_SIZES, Broken, Model, write
from tools.power.audit import State, audit_error, audit_image, spoil_reader_table, which_state
from tools.power.disk import Disk
from tools.power.scenarios import COMMIT, INDEX, SCENARIOS, SOURCES, Scenario, Site, Step
from tools.power.shim import Event, Fault, Recorder

PATIENCE = 60  # seconds for one trial
MODE = 0o640  # of an index that is there at the start
SURVIVAL = (0, 0.1, 0.5, 0.5, 0.9, 1)  # the chance that an unsynced piece is on the disk, drawn once for each image


class Workshop:
    """A scratch folder, with the indexes that scenarios start from and read."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        starts = {scenario.start for scenario in SCENARIOS.values() if scenario.start is not None}
        for commit in starts.union(SOURCES):
            path = self.folder / str(commit) / INDEX
            with Index.create(path, language="none") as index:
                for number in range(1, commit + 1):
                    write(index, number)
                with index.snapshot():
                    self.busy_reader_table = (path / LMDB_LOCK).read_bytes()
            (path / DATA).chmod(MODE)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A path with nothing at it."""
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            yield Path(folder, "disk")


class Promise(NamedTuple):
    """From this many events on, a power cut must leave one of these states."""

    position: int
    allowed: list[State]


class Run:
    """Plays a scenario. A step that fails is repeated, along with one commit, and the rest are left out."""

    def __init__(self, workshop: Workshop, scenario: Scenario, fault: Fault | None = None, ignored: int = 0) -> None:
        self._workshop, self._fault = workshop, fault
        self._mode = None if scenario.start is None else MODE
        self._state: State = None if scenario.start is None else Model().at(scenario.start)
        self._promises = [Promise(0, [self._state])]
        self.failed_at: int | None = None  # the number of events when the step with the fault had ended
        with workshop.scratch() as root:
            if scenario.start is None:
                root.mkdir()
            else:
                shutil.copytree(workshop.folder / str(scenario.start), root)
            self._disk = Disk(root)
            with Recorder(root, fault, ignored) as self._recorder, Site(root, workshop.folder) as self._site:
                self._play(scenario.steps)
                self.calls = self._recorder.calls
            self.events: list[Event] = self._recorder.events
            self._disk.replay(self.events)
            self._require_whole_log(root)

    @property
    def acknowledgements(self) -> list[int]:
        """The cuts that come just as a step ends."""
        return [promise.position for promise in self._promises[1:] if len(promise.allowed) == 1]

    def cut(self, position: int, rng: Random, survival: float | None = None) -> None:
        """Audits one image of a power cut after `position` events."""
        chance = rng.choice(SURVIVAL) if survival is None else survival
        promise = next(promise for promise in reversed(self._promises) if promise.position <= position)
        with self._workshop.scratch() as image:
            self._disk.rebuild(image, position, lambda: rng.random() < chance)
            spoil_reader_table(image / INDEX, self._workshop.busy_reader_table, rng)
            audit_image(image / INDEX, promise.allowed, self._mode)

    def cut_after_fault(self, rng: Random) -> None:
        """Audits a cut soon after the failure, and the harshest cut at each later acknowledgement."""
        assert self.failed_at is not None
        self.cut(min(self.failed_at + rng.choice([0, 0, 1, 2, 4, 8]), len(self.events)), rng)
        for position in self.acknowledgements:
            if position > self.failed_at:
                self.cut(position, rng, 0)

    def _play(self, steps: list[Step]) -> None:
        for step in steps:
            if not self._attempt(step):
                # A commit comes first where one can, so that nothing relies on the repeat to mend the index.
                for following in [step, COMMIT] if self._state is None else [COMMIT, step]:
                    self._attempt(following)
                return
        if self._fault is not None and self.failed_at is None:
            raise Broken("the call that was to fail was never made")

    def _attempt(self, step: Step) -> bool:
        """Returns whether the step succeeded."""
        before, after = self._state, step.outcome(self._state)
        self._promises.append(Promise(self._recorder.position + 1, [before, after]))  # from its first event on
        try:
            with mock.patch.multiple(tuning, **SMALL_SIZES):
                step.act(self._site)
        except Exception as error:
            if self._fault is None or not self._recorder.take_fault():
                raise
            self.failed_at = self._recorder.position
            audit_error(error, self._fault.error, self._site.path, before)
            if before is not None:
                which_state(self._site.index, [before])
                self._promises.append(Promise(self._recorder.position, [before]))
            return False
        if self._recorder.take_fault():  # in a call that the step could do without
            self.failed_at = self._recorder.position
        self._state = after
        self._promises.append(Promise(self._recorder.position, [after]))
        return True

    def _require_whole_log(self, root: Path) -> None:
        """A call that went round the shim would make every image wrong, so the log must account for every byte."""
        with self._workshop.scratch() as image:
            self._disk.rebuild(image, len(self.events), lambda: True)
            if _listing(image) != _listing(root):
                raise RuntimeError("the shim has missed a call: its log does not rebuild the folder")


def failure_of(trial: Callable[[], None]) -> str | None:
    """Runs a trial in a process of its own, since a broken index may kill or hang whoever reads it."""

    def child(sender: Connection) -> None:
        signal.alarm(PATIENCE)
        try:
            trial()
        except Exception as error:
            sender.send(str(error) if isinstance(error, Broken) else repr(error))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    with receiver, sender:
        process = multiprocessing.get_context("fork").Process(target=child, args=(sender,))
        process.start()
        process.join()
        if process.exitcode:
            return f"the process ended with status {process.exitcode}"
        return receiver.recv() if receiver.poll() else None


def _listing(root: Path) -> dict[str, tuple[int, bytes | None]]:
    return {
        os.path.relpath(path, root): (
            path.stat().st_mode,
            path.read_bytes() if path.is_file() and path.name != LMDB_LOCK else None,
        )
        for path in root.rglob("*")
    }
