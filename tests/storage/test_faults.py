"""Full disks and truncated files give our errors or the right answer. Children run them, in case of a signal."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from diskbm25 import CorruptIndex, Index, StorageError

from ..support import tuned
from ..systems import WINDOWS, limit_file_size, limits_file_size, removes_open_files
from .support import ballast, generation, in_child, whole_generation


@pytest.mark.parametrize("transaction_bytes", [1 << 16, 1 << 24])
@limits_file_size
def test_a_file_size_limit_loses_nothing(live, transaction_bytes):
    def work():
        limit_file_size(live.stats().file_bytes + 100_000)
        with tuned(transaction_bytes=transaction_bytes), pytest.raises(StorageError, match="disk space"):
            live.add(generation(1) + ballast(2000))
        live.add(generation(2))
        return live.check().documents

    assert in_child(work) == 20
    assert whole_generation(live) == 2


@limits_file_size
def test_a_failed_create_backup_or_compact_leaves_nothing(live, tmp_path):
    def work():
        with Index.open(live.path) as index:
            limit_file_size(10_000)
            new = tmp_path / "new"
            for attempt in lambda: Index.create(new), lambda: index.backup(new), index.compact:
                with pytest.raises(StorageError):
                    attempt()
            return whole_generation(index)

    live.close()
    before = sorted(tmp_path.rglob("*"))
    assert in_child(work) == 0
    assert sorted(tmp_path.rglob("*")) == before


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=3m", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user cannot mount a small file system")
    yield tmp_path
    subprocess.run(["umount", tmp_path], check=True)


@pytest.mark.parametrize("transaction_bytes", [1 << 16, 1 << 24])
def test_a_full_disk_loses_nothing(small_disk, transaction_bytes):
    def work():
        with Index.create(small_disk / "it") as index, tuned(transaction_bytes=transaction_bytes):
            index.add(generation(0))
            index.backup(small_disk / "copy")
            with pytest.raises(OSError, match="No space"):
                (small_disk / "filler").write_bytes(bytes(4 << 20))
            with Index.open(small_disk / "copy") as copy:  # taking reader slots needs no space
                assert {len(snapshot) for snapshot in [copy.snapshot() for _ in range(200)]} == {20}
            os.truncate(small_disk / "filler", 2 << 20)
            with pytest.raises(StorageError, match="disk space") as kept:
                index.add(generation(1) + ballast(1500))
            assert whole_generation(index) == 0
            (small_disk / "filler").unlink()
            index.add(generation(2) + ballast(500))  # though the failure's traceback lives on
            return whole_generation(index), index.check().documents, kept.type

    assert in_child(work) == (2, 70, StorageError)


def attempt(step):
    try:
        step()
    except CorruptIndex as error:
        assert "truncated" in str(error)
        return "refused"
    return "right"


@pytest.mark.parametrize(
    "when", ["closed", *(pytest.param(when, marks=removes_open_files) for when in ("open", "writing"))]
)
def test_truncation_at_any_point(live, tmp_path, when):
    live.add(ballast(60))
    live.close()
    copy, size = tmp_path / "copy", Path(live.path, "data.mdb").stat().st_size

    def steps_after_cut(length):
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(live.path, copy)
        if when == "closed":
            os.truncate(copy / "data.mdb", length)
            return [lambda: whole_generation(Index.open(copy)), lambda: Index.open(copy).check()]
        index = Index.open(copy)
        snapshot = index.snapshot()
        whole_generation(index)
        if when == "open":
            os.truncate(copy / "data.mdb", length)
            return [lambda: whole_generation(index), lambda: whole_generation(snapshot), index.check, index.optimize]

        def write():
            with index.writer() as writer:
                writer.delete("ballast0")
                os.truncate(copy / "data.mdb", length)
                writer.delete("ballast1")
                writer.add(generation(1))

        return [write, index.check]

    lengths = [0, 1, 100, 4096, 8191, *range(8192, 160_000, 6144), size - 1]
    outcomes = in_child(lambda: [set(map(attempt, steps_after_cut(length))) for length in lengths])
    assert outcomes[:10] == [{"refused"}] * 10
    assert outcomes[-1] == {"refused" if WINDOWS else "right"}  # Only the spare end went, where a closed file has one.
