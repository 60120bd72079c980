"""An index that outgrows its memory map, here made tiny."""

import sys
import threading
import time
from pathlib import Path
from unittest import mock

import pytest

from diskbm25 import Index, Shards, SnapshotExpired, StorageError, merge
from diskbm25.storage.connection import Connection
from diskbm25.storage.pins import Pin

from ..support import tuned
from .support import Child, ballast, generation, in_child, repeating, whole_generation


@pytest.fixture
def small(make_index):
    with tuned(least_map_bytes=1 << 16, transaction_bytes=1 << 14, batch_characters=1 << 13):
        index = make_index()
        index.add(generation(0))
        yield index


def map_size(index):
    with index._environment.connected() as connection:
        return connection._map_size


def test_the_map_grows_under_readers_and_short_snapshots(small):
    before = map_size(small)
    with repeating(lambda: whole_generation(small), lambda: small.search_many(["oak"] * 20)):
        small.add(ballast(2 * before // 1000))
        small.optimize()
    assert map_size(small) > before


def test_readers_follow_another_process_that_grows_it(small):
    before = map_size(small)
    with Child(lambda pipe: small.add(ballast(2 * before // 1000))) as child:
        with repeating(lambda: whole_generation(small), lambda: whole_generation(small)):
            added = child.receive()
        assert len(small) == 20 + added
    assert map_size(small) > before


def test_a_writer_follows_another_process_that_grew_it(small):
    added = in_child(lambda: small.add(ballast(2 * map_size(small) // 1000)))
    assert small.delete(0) == 1
    assert len(small) == 19 + added


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_snapshot_in_the_way_expires(small, elsewhere):
    documents = ballast(2 * map_size(small) // 1000)
    with tuned(snapshot_grace_seconds=0.01), small.snapshot() as snapshot:
        walk = small.ids()
        next(walk)
        if elsewhere:
            in_child(lambda: small.add(documents))
            assert len(snapshot) == 20  # until a read of the new commit needs the larger map
        else:
            small.add(documents)
        assert len(small) == 20 + len(documents)
        with pytest.raises(SnapshotExpired, match="outgrew"):
            snapshot.search("oak")
        with pytest.raises(SnapshotExpired):
            list(snapshot.documents())


CALLS = {
    "search_many": lambda index, _: [hits.ids for hits in index.search_many(["oak"] * 20, 3)],
    "check": lambda index, _: index.check().documents,
    "backup": lambda index, path: (index.backup(path), len(Index.open(path))),
    "merge": lambda index, path: merge([index.path], path),
    "shards": lambda index, _: Shards([index]).search("oak", 3),
}


@pytest.mark.parametrize("call", CALLS)
def test_a_single_call_never_expires(small, tmp_path, call):
    """The map moves, with no grace, just after the call has taken its pin."""
    environment, moves = small._environment, []
    start = environment.start

    def start_and_move(pin):
        start(pin)
        if not moves:
            with mock.patch.object(Connection, "lacks_room", return_value=True):
                moves.append(environment.make_room(0))

    expected = CALLS[call](small, tmp_path / "calm")
    with tuned(snapshot_grace_seconds=0), mock.patch.object(environment, "start", start_and_move):
        assert CALLS[call](small, tmp_path / "moved") == expected
    assert moves == [True]


def test_a_snapshot_taken_as_the_map_starts_to_grow_is_not_cut_short(small):
    environment, keep = small._environment, Pin.keep
    grower = threading.Thread(target=environment.make_room, args=[map_size(small)])

    def keep_late(*arguments):
        if grower.ident is None:  # It finds no pin to wait for, and goes on to pause the gate.
            grower.start()
            while not environment.gate._paused:
                time.sleep(0.001)
        keep(*arguments)

    with mock.patch.object(Pin, "keep", keep_late), small.snapshot() as snapshot:
        grower.join()
        assert whole_generation(snapshot) == 0


def test_growth_waits_for_a_snapshot_that_closes_in_time(small):
    with tuned(snapshot_grace_seconds=60), small.snapshot() as snapshot:
        writer = threading.Thread(target=small.add, args=[ballast(2 * map_size(small) // 1000)])
        writer.start()
        writer.join(0.2)
        assert writer.is_alive()
        assert whole_generation(snapshot) == 0
    writer.join()
    assert len(small) > 20


def limit_address_space(spare):
    import resource

    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + spare, resource.RLIM_INFINITY))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_it_works_under_ulimit_v(live, tmp_path):
    def work():
        limit_address_space(300 << 20)
        with Index.open(live.path) as index:
            index.add(generation(1))
            index.backup(tmp_path / "copy")
            index.compact()
            return whole_generation(index)

    live.close()
    assert in_child(work) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_too_little_address_space_to_write_is_said_and_reads_go_on(live):
    def work():
        limit_address_space(16 << 20)
        with pytest.raises(StorageError, match="ulimit -v"):
            live.add(generation(1))
        return whole_generation(live)

    assert in_child(work) == 0
