"""Interrupt every kind of call, and see that no lock, lease or pin stays held and that the next write works.

One run raises KeyboardInterrupt at each line that a call reaches, through a tracer. The other raises it from a
real timer, at random moments, beside a thread that searches. The exception is kept alive during the audit, as an
interactive prompt keeps it, so nothing may rely on its frames being dropped.
"""

import argparse
import faulthandler
import inspect
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from random import Random
from types import FrameType
from typing import Any
from unittest import mock

import diskbm25
from diskbm25 import Index, IndexExists, Shards, system, tuning
from diskbm25.kernel.base.guards import Descriptor
from diskbm25.storage import registry
from diskbm25.storage.connection import Connection
from tools.timing import seconds

INTERRUPTS = 10_000
PATIENCE = 120  # seconds, before a trial counts as a hang
SOURCE = os.path.dirname(diskbm25.__file__) + os.sep
SIZE = 6

Call = Callable[[Index], object]
Site = tuple[str, int, int]  # a file, a line, and an instruction, since a `with` line runs twice


class Broken(Exception):
    """An interrupt has left something behind."""


def generation(number: int) -> list[dict[str, Any]]:
    return [{"id": id, "text": f"oak w{id}", "generation": number} for id in range(SIZE)]


def beside(index: Index) -> Path:
    return Path(index.path).with_name("beside")


def write_in_steps(index: Index) -> None:
    with mock.patch.multiple(tuning, batch_characters=400, flush_documents=4), index.writer(timeout=0) as writer:
        writer.add(generation(1))
        writer.delete("absent")
        writer.set_record("generation", 1)


def grow_the_map(index: Index) -> None:
    with mock.patch.object(Connection, "lacks_room", return_value=True):
        index._environment.make_room(0)


def read_a_snapshot(index: Index) -> None:
    with index.snapshot() as snapshot:
        snapshot.search("oak")
        list(snapshot.ids())


def open_again(index: Index) -> None:
    with Index.open(index.path) as again:
        len(again)


def create_another(index: Index) -> None:
    with Index.create(beside(index)) as other:
        len(other)


def fork(_: Index) -> None:
    if not (child := os.fork()):
        os._exit(0)
    os.waitpid(child, 0)


CALLS: dict[str, Call] = {
    "add": lambda index: index.add(generation(2)),
    "writer": write_in_steps,
    "optimize": Index.optimize,
    "reindex": lambda index: index.reindex(filters={} if index.settings.filters else {"generation": int}),
    "compact": Index.compact,
    "growth": grow_the_map,
    "search": lambda index: index.search("oak"),
    "search_many": lambda index: index.search_many(["oak"] * 4, threads=2),
    "snapshot": read_a_snapshot,
    "shards": lambda index: Shards([index]).search("oak"),
    "check": Index.check,
    "open": open_again,
    "create": create_another,
    "backup": lambda index: index.backup(beside(index)),
    "merge": lambda index: diskbm25.merge([index.path], beside(index)),
    **({"fork": fork} if system.CAN_FORK else {}),
}


def is_locked(path: Path | str, exclusive: bool) -> bool:
    """Whether another process would find it locked."""
    with closing(Descriptor(path, os.O_RDONLY)) as descriptor:
        return not system.lock(descriptor, exclusive=exclusive, wait=False)


def open_or_create(path: Path) -> Index:
    """A backup or a merge may have left an index here, with whatever settings its source had."""
    try:
        return Index.create(path)
    except IndexExists:
        return Index.open(path)


def audit(index: Index, interrupts: list[BaseException]) -> None:
    """Looks while the interrupts are alive. It then drops them, with any handle that only their frames had."""
    environment, folder = index._environment, Path(index.path)
    held = {
        "the writer lock": is_locked(folder / "writer.lock", exclusive=True),
        "the folder's lock": is_locked(system.lockable(str(folder), str(folder / "data.mdb")), exclusive=False),
        "the registry's lock": registry._lock.locked(),
        "the gate": environment.gate.holds_this_thread(),
        "a pin": bool(environment._pins),
    }
    if not all(isinstance(interrupt, KeyboardInterrupt) for interrupt in interrupts):
        raise Broken(f"it led to other errors: {interrupts}")
    if names := [name for name in held if held[name]]:
        raise Broken(f"it left {' and '.join(names)} held")
    if len({hit.document["generation"] for hit in index.search("oak") if hit.document}) != 1 or len(index) != SIZE:
        raise Broken("it left part of a commit")
    writer = threading.Thread(target=index.add, args=[generation(index.commit)])  # Some locks let their owner pass.
    before = index.commit
    writer.start()
    writer.join()
    if index.commit != before + 1:
        raise Broken("the next write failed")
    with open_or_create(beside(index)) as other:
        other.delete("absent")
    interrupts.clear()
    leases = [len(registry._leases[each]) for each in list(registry._leases) if Path(each.path).parent == folder.parent]
    if leases != [1]:
        raise Broken(f"it left leases on {len(leases)} indexes, {sum(leases)} in all")
    shutil.rmtree(beside(index))


@contextmanager
def scratch_index() -> Iterator[Index]:
    # Windows cannot remove a lock that is still held, and that error would hide the report of the lock.
    scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    with scratch as folder, Index.create(Path(folder, "index")) as index:
        index.add(generation(0))
        yield index
        index.check()


def trial(index: Index, call: Callable[[], object], describe: Callable[[], str]) -> bool:
    """Returns whether the call was interrupted."""
    interrupts: list[BaseException] = []
    ignored: list[Any] = []  # Python reports an exception in a fork's hook or in a finalizer, and goes on.
    faulthandler.dump_traceback_later(PATIENCE, exit=True, file=2)
    with mock.patch.object(sys, "unraisablehook", ignored.append):
        try:
            call()
        except KeyboardInterrupt as interrupt:
            interrupts.append(interrupt)
    while ignored:
        interrupts.append(ignored.pop().exc_value)
    was_interrupted = bool(interrupts)
    try:
        audit(index, interrupts)
    except Exception as error:
        raise Broken(f"{describe()}: {error}") from error
    finally:
        faulthandler.cancel_dump_traceback_later()
    return was_interrupted


def at_every_line(calls: Collection[Call], modules: tuple[str, ...] = ("",)) -> int:
    """Interrupts each line once, under the first call that reaches it. Returns how many there were."""
    prefixes = tuple(SOURCE + module.replace("/", os.sep) for module in modules)
    sites: dict[Site, None] = {}

    def on_line(frame: FrameType, event: str, _: object) -> Any:
        site = frame.f_code.co_filename, frame.f_lineno, frame.f_lasti
        # A tracer that raises as a generator resumes bypasses its handlers, which no real exception can do.
        can_raise = event == "line" or (event == "call" and not frame.f_code.co_flags & inspect.CO_GENERATOR)
        if can_raise and site[0].startswith(prefixes) and site not in sites:
            sites[site] = None
            raise KeyboardInterrupt  # This also ends the tracing.
        return on_line if site[0].startswith(prefixes) else None

    def traced(call: Call) -> None:
        sys.settrace(on_line)
        try:
            call(index)
        finally:
            sys.settrace(None)

    with scratch_index() as index:
        for call in calls:
            trial(index, partial(call, index), lambda: "with no interrupt")  # It may import modules.
            known = -1
            while known < len(sites):
                known = len(sites)
                trial(index, partial(traced, call), lambda: "at {}:{}".format(*next(reversed(sites))))
    return len(sites)


def by_timer(interrupts: int, seed: int) -> None:
    """Half of the interrupts are followed by another a moment later, as when Ctrl-C is pressed twice."""
    rng, stop, armed = Random(seed), threading.Event(), [0]

    def on_alarm(*_: object) -> None:
        if armed[0]:
            armed[0] -= 1
            signal.setitimer(signal.ITIMER_REAL, rng.uniform(1e-5, 2e-4) * armed[0])
            raise KeyboardInterrupt

    def timed(call: Call, delay: float) -> None:
        try:
            armed[0] = rng.choice([1, 2])
            signal.setitimer(signal.ITIMER_REAL, delay)
            call(index)
        finally:
            armed[0] = 0

    def keep_searching() -> None:
        while not stop.wait(0.001):
            index.search("oak")

    signal.signal(signal.SIGALRM, on_alarm)
    with scratch_index() as index:
        lasts = {}
        for name, call in [*CALLS.items()] * 2:  # The first time includes imports.
            lasts[name] = seconds(partial(call, index))
            audit(index, [])
        searcher = threading.Thread(target=keep_searching, daemon=True)
        searcher.start()
        while interrupts:
            name = rng.choice(list(CALLS))
            delay = rng.uniform(1e-6, lasts[name])
            interrupts -= trial(index, partial(timed, CALLS[name], delay), partial(str, f"in {name}"))
        if not searcher.is_alive():
            raise Broken("a search on another thread failed")
        stop.set()
        searcher.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--interrupts", type=int, default=INTERRUPTS, help="how many to raise from a timer")
    parser.add_argument("--no-lines", action="store_true", help="leave out the run that visits every line")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not arguments.no_lines:
        lines = at_every_line(CALLS.values())
        print(f"An interrupt at each of {lines:,} places in {len(CALLS)} kinds of call: nothing was left held.")
    by_timer(arguments.interrupts, arguments.seed)
    print(f"{arguments.interrupts:,} interrupts from a timer: nothing was left held.")


if __name__ == "__main__":
    main()
