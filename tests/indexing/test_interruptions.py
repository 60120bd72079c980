"""Kills and Ctrl-C at every stage of a write leave the last commit or the next, whole."""

import itertools
import shutil
import signal
from contextlib import contextmanager
from unittest import mock

import pytest

from diskbm25 import Index
from diskbm25.storage import files
from diskbm25.storage.connection import Connection
from tools import interrupts

from ..storage.support import Child, generation, in_child, stored_values, whole_generation
from ..support import tuned
from ..systems import die

SMALL = {"page_bytes": 16, "transaction_bytes": 300, "batch_characters": 600, "flush_documents": 6}


def replace_all(index):
    with index.writer() as writer:
        writer.add(generation(1))
        writer.set_record("generation", 1)


def killing(owner, name, countdown):
    """The process dies just before or just after a call, when the countdown ends."""
    original = getattr(owner, name)

    def tick():
        if next(countdown) == 0:
            die()

    def call(*arguments):
        tick()
        original(*arguments)
        tick()

    return mock.patch.object(owner, name, call)


@pytest.mark.slow
@pytest.mark.parametrize("work", [replace_all, Index.optimize, Index.compact])
def test_a_kill_at_every_commit_boundary(tmp_path, work):
    def doomed(path, step):
        countdown = itertools.count(-step)
        with (
            tuned(**SMALL),
            mock.patch("diskbm25.storage.batch._SWEPT_A_TRANSACTION", 32),
            killing(Connection, "write", countdown),
            killing(files, "install", countdown),
        ):
            work(Index.open(path))

    with tuned(**SMALL), Index.create(tmp_path / "start") as index:
        index.add(generation(0))
        index.add(generation(0)[-2:])
        first = index.commit
    commits = []
    for step in itertools.count():
        path = shutil.copytree(tmp_path / "start", tmp_path / str(step))
        with Child(lambda pipe, path=path, step=step: doomed(path, step)) as child:
            try:
                child.receive()
                break
            except EOFError:
                pass
        with Index.open(path) as index:
            commits.append(index.commit - first)
            assert whole_generation(index) == (index.record("generation") or 0) == commits[-1] * (work is replace_all)
            index.check()
            index.delete("nothing")  # the next writer clears up
            index.backup(tmp_path / f"{step}-live")
        assert stored_values(path) == stored_values(tmp_path / f"{step}-live")
        assert not (path / files.UNFINISHED).exists()
    if work is Index.compact:
        assert commits == [0, 0]
    else:
        assert commits == sorted(commits)
        assert commits.count(0) > 2 and commits.count(1) > 2


HOLDERS = ("index.py", "indexing/writer.py", "storage/gate.py", "storage/locks.py", "storage/registry.py")


@pytest.mark.slow
def test_ctrl_c_at_any_line_that_holds_something():
    """`python -m tools.interrupts` does the same for every module."""
    assert in_child(lambda: interrupts.at_every_line(interrupts.CALLS.values(), HOLDERS)) > 200


def test_that_run_finds_a_release_that_can_be_skipped():
    @contextmanager
    def plain_guard(release):
        try:
            yield
        finally:
            release()

    def work():
        with mock.patch("diskbm25.storage.locks.Guard", plain_guard), pytest.raises(interrupts.Broken, match="writer"):
            interrupts.at_every_line([Index.optimize], ("storage/locks.py",))

    in_child(work)


def test_a_real_ctrl_c_rolls_a_long_write_back(forest):
    def documents():
        yield from generation(1, 50)
        signal.raise_signal(signal.SIGINT)

    def work():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with tuned(**SMALL), pytest.raises(KeyboardInterrupt):
            forest.add(documents())

    before = forest.check()
    in_child(work)
    assert forest.check() == before
