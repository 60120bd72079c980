"""Processes killed inside LMDB's locks, where those are semaphores: on macOS, and under `tools.systems.macos`."""

import os
import struct
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from diskbm25 import Index, system
from diskbm25.storage import semaphores

from .support import Child, generation, in_child, wait_to_be_killed, whole_generation

pytestmark = pytest.mark.skipif(not system.LMDB_MAY_USE_SEMAPHORES, reason="LMDB's locks are not semaphores here")


def connection_of(index):
    with index._environment.connected() as connection:
        return connection


def assert_both_admit_one(index):
    for semaphore in connection_of(index)._semaphores._readers, connection_of(index)._semaphores._writers:
        assert [semaphore.try_take(), semaphore.try_take()] == [True, False]
        semaphore.give()


@pytest.mark.parametrize("is_announced", [True, False])
def test_the_next_writer_follows_one_killed_in_a_transaction(live, is_announced):
    def hold(pipe):
        live.add(generation(1))
        transaction = connection_of(live)._lmdb.begin(write=True)
        if not is_announced:
            table = connection_of(live)._semaphores._file.fileno()
            assert os.pread(table, 8, 40) == struct.pack("=Q", transaction.id() - 1)
            os.pwrite(table, struct.pack("=Q", transaction.id() - 2), 40)
        wait_to_be_killed(pipe)

    with Child(hold) as child:
        child.receive()
    assert whole_generation(live) == int(is_announced)
    assert in_child(lambda: live.add({"id": "next", "text": "elm"})) == 1
    assert (whole_generation(live), live.check().documents) == (1, 21)
    assert_both_admit_one(live)


@pytest.mark.parametrize(
    "call", [len, lambda index: len(Index.open(index.path)), lambda index: index.add(generation(1))]
)
def test_everyone_goes_on_after_a_kill_in_the_readers_table(live, call):
    def hold(pipe):
        assert connection_of(live)._semaphores._readers.try_take()
        wait_to_be_killed(pipe)

    def call_together():
        with mock.patch.object(semaphores, "_PRESUMED_DEAD_SECONDS", 0.2), ThreadPoolExecutor(3) as pool:
            return list(pool.map(call, [live] * 3))

    with Child(hold) as child:
        child.receive()
    assert in_child(call_together) == [20] * 3
    assert_both_admit_one(live)
