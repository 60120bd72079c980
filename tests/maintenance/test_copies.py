import itertools
import os
from pathlib import Path

import pytest

from diskbm25 import Busy, Index, IndexExists, NotAnIndex

from ..storage.support import Child, ballast, generation, in_child, repeating, wait_to_be_killed, whole_generation
from ..support import tuned
from ..systems import WINDOWS, forks


@pytest.fixture
def bloated(make_index):
    index = make_index()
    index.add(generation(0) + ballast(1000))
    index.delete(f"ballast{n}" for n in range(100))
    return index


def test_backups_under_writes_are_whole_commits(bloated, tmp_path):
    numbers = itertools.count(1)
    with repeating(lambda: bloated.add(generation(next(numbers))), lambda: whole_generation(bloated)):
        for name in range(8):
            least = whole_generation(bloated)
            bloated.backup(tmp_path / f"copy-{name}")
            with Index.open(tmp_path / f"copy-{name}") as copy:
                assert least <= whole_generation(copy) <= whole_generation(bloated)
                assert copy.check().documents == 20
                assert copy.stats().file_bytes < 100_000
                assert copy.delete(0) == 1


def test_a_backup_leaves_out_an_open_writers_pages(forest, tmp_path):
    before = forest.check()
    with tuned(transaction_bytes=1000, batch_characters=1000), forest.writer() as writer:
        writer.add(ballast(600))
        assert forest.check().values > before.values
        forest.backup(tmp_path / "copy")
    with Index.open(tmp_path / "copy") as copy:
        assert copy.check() == before


def test_a_backup_overwrites_nothing(forest, tmp_path):
    with pytest.raises(IndexExists):
        forest.backup(forest.path)
    with pytest.raises(NotAnIndex):
        forest.backup(tmp_path)


def test_compact_gives_space_back_under_readers(bloated):
    data = Path(bloated.path, "data.mdb")
    data.chmod(0o640)
    before = bloated.stats()
    with Index.open(bloated.path) as other, repeating(lambda: whole_generation(other), lambda: Index.open(other.path)):
        freed = bloated.compact()
        assert freed == before.file_bytes - other.stats().file_bytes > 1_000_000
        assert (other.commit, data.stat().st_mode & 0o777) == (before.commit, 0o666 if WINDOWS else 0o640)
        for number in range(1, 6):
            bloated.add(generation(number))
            bloated.compact()
            assert whole_generation(other) == number
    assert in_child(lambda: whole_generation(Index.open(bloated.path))) == 5
    assert sorted(os.listdir(bloated.path)) == ["data.mdb", "lock.mdb", "writer.lock"]


def test_compact_refuses_while_a_snapshot_or_a_writer_is_open(bloated):
    with bloated.snapshot() as snapshot:
        with pytest.raises(Busy, match="snapshot"):
            bloated.compact()
        assert whole_generation(snapshot) == 0
    with bloated.writer(), pytest.raises(Busy, match="writer"):
        bloated.compact()
    assert bloated.compact() > 0


def test_compact_refuses_while_another_process_has_it_open(bloated):
    def hold(pipe):
        with pytest.raises(Busy, match="another process"):
            bloated.compact()
        wait_to_be_killed(pipe)

    with Child(hold) as child:
        child.receive()
        with pytest.raises(Busy, match="another process"):  # its own refusal has not cost the child its claim
            bloated.compact()
    assert bloated.compact() > 0


@forks
def test_a_fork_that_has_not_yet_read_follows_a_compaction(bloated):
    def follow(pipe):
        pipe.send("forked")
        pipe.recv()
        return whole_generation(Index.open(bloated.path)), whole_generation(bloated)

    with Child(follow) as child:
        child.receive()
        bloated.compact()
        bloated.add(generation(1))
        child.pipe.send("go")
        assert child.receive() == (1, 1)
