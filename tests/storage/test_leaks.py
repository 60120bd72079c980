"""Descriptors, reader slots and heap come back without the cycle collector's help."""

import gc
import os
import tracemalloc

import pytest

from diskbm25 import Index, InvalidArgument, InvalidDocument, NotAnIndex, system

from ..support import tuned
from ..systems import open_descriptors
from .support import ballast, generation, raw, whole_generation


@pytest.fixture(autouse=True)
def no_collector():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def exercise(index):
    index.add(generation(1) + ballast(500))
    index.delete(["ballast0", "ballast1"])
    whole_generation(index)
    next(index.documents())
    index.snapshot().search("oak")
    with pytest.raises(InvalidDocument):
        index.add([*ballast(500), {}])
    index.optimize()
    index.check()


def test_descriptors(live, tmp_path):
    live.close()
    raw(tmp_path / "foreign").close()
    before = open_descriptors()
    with Index.open(live.path) as index:
        exercise(index)
        index.backup(tmp_path / "copy")
        index.compact()
        whole_generation(index)
    whole_generation(Index.open(live.path))  # never closed
    with pytest.raises(NotAnIndex) as kept:
        Index.open(tmp_path / "foreign")
    assert open_descriptors() == before, kept


def test_reader_slots(live):
    def readers():
        with live._environment.connected() as connection:
            return connection._lmdb.readers().count(str(os.getpid()))

    exercise(live)
    with pytest.raises(InvalidArgument) as kept:
        live.search("oak", statistics=live.statistics("elm"))
    assert readers() == 0, kept
    with live.snapshot() as snapshot:
        assert readers() == 1
    assert readers() == 0, snapshot


def test_heap(live):
    exercise(live)
    tracemalloc.start()
    try:
        for _ in range(3):
            exercise(live)
        with live.writer() as kept:
            kept.add(ballast(500))
            kept.delete("ballast0")
        assert tracemalloc.get_traced_memory()[0] < 200_000, kept
    finally:
        tracemalloc.stop()


def test_a_long_write_keeps_a_bounded_heap(live):
    def documents():
        for number in range(80):
            yield from ballast(100, f"{number}-")

    tracemalloc.start()
    try:
        with tuned(transaction_bytes=1 << 18, batch_characters=1 << 16, flush_documents=40):
            assert live.add(documents()) == 800  # 8 MB
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_rewriting_the_same_documents_levels_off(make_index):
    index, sizes = make_index(), []
    for number in range(1000):
        index.add(generation(number, 100))
        sizes.append(index.stats().file_bytes)
    # Where the file has no spare end, its size shows the few pages by which LMDB's free list varies.
    assert 0 <= sizes[-1] - sizes[100] <= (64 << 10 if system.FILE_SPANS_MAP else 0)
