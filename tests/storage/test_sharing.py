"""One index among threads and processes."""

import gc
import itertools
import multiprocessing
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from diskbm25 import Busy, Closed, Index, ReadOnly, SnapshotExpired
from diskbm25.storage import files, pins
from diskbm25.storage.manifest import read_manifest

from ..support import numbered, tuned
from ..systems import forks, signals, wait_until_forgotten
from .support import PATIENCE, Child, ballast, generation, in_child, repeating, wait_to_be_killed, whole_generation

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def rewriter(index):
    numbers = itertools.count(1)
    return lambda: index.add(generation(next(numbers)))


def test_eight_threads_get_the_serial_results(make_index):
    words = [stem + ending for stem in ("walk", "jump", "nation", "relat") for ending in ("ing", "ed", "al", "ions")]
    index = make_index(" ".join(pair) for pair in itertools.product(words, repeat=2))
    queries = [f"{word} {word}{n}ing" for n in range(30) for word in words]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(index.search, queries))
    assert [list(hits) for hits in together] == [list(index.search(query)) for query in queries]


def test_threads_see_whole_commits_and_share_a_snapshot(live):
    with live.snapshot() as snapshot:

        def read_snapshot():
            assert whole_generation(snapshot) == 0

        with repeating(*[lambda: whole_generation(live), read_snapshot] * 2, live.check):
            for number in range(1, 30):
                live.add(generation(number))
                assert whole_generation(live) == number


def test_kept_pages_stay_right_while_another_process_reuses_the_space(make_index):
    """Documents that fill pages, which are the ones that a reader borrows rather than copies."""
    index = make_index()

    def documents(number):
        return [{**document, "bytes": bytes([number]) + os.urandom(5000)} for document in generation(number)]

    def write(pipe):
        for number in range(1, 40):
            index.add(documents(number))

    index.add(documents(0))
    with Child(write) as child, repeating(lambda: whole_generation(index), lambda: whole_generation(index)):
        child.receive()
    assert whole_generation(index) == 39


def test_a_commit_shows_at_once_in_another_process(live):
    def follow(pipe):
        while pipe.recv():
            pipe.send(whole_generation(live))

    with Child(follow) as child:
        for number in range(5):
            live.add(generation(number))
            child.pipe.send(True)
            assert child.receive() == number


def test_two_processes_each_add_a_hundred(make_index):
    index = make_index()

    def add_from(first):
        return lambda pipe: sum(index.add(numbered(["oak"] * 5, at)) for at in range(first, first + 100, 5))

    with Child(add_from(0)) as one, Child(add_from(100)) as other:
        assert one.receive() == other.receive() == 100
    assert len(index) == index.count("oak") == 200


def test_a_second_writer_times_out_and_a_killed_one_lets_go(live):
    def hold(pipe):
        with live.writer() as writer:
            writer.add(generation(1))
            wait_to_be_killed(pipe)

    with Child(hold) as child:
        child.receive()
        for attempt in live.writer(timeout=0.02).__enter__, lambda: live.optimize(timeout=0):
            with pytest.raises(Busy, match="another writer"):
                attempt()
        with Index.open(live.path) as other:
            assert whole_generation(other) == 0
    with live.writer(timeout=5):
        assert whole_generation(live) == 0


def test_a_second_writer_waits_its_turn_but_not_for_itself(live):
    with ThreadPoolExecutor(1) as pool, live.writer() as writer:
        waiting = pool.submit(live.add, generation(2))
        writer.add(generation(1))
        with pytest.raises(Busy, match="this thread"):
            live.delete(0)
        assert not waiting.done()
    assert waiting.result() == 20
    assert whole_generation(live) == 2


@signals
def test_ctrl_c_ends_the_wait_for_a_writer(live):
    def wait():
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            live.writer(timeout=None).__enter__()
        return len(live)

    with live.writer():
        assert in_child(wait) == 20


def hoarder(index):
    """A process that takes all the snapshots it can."""

    def hoard(pipe):
        snapshots = []
        with pytest.raises(Busy, match="close some snapshots"):
            for _ in range(files.READER_SLOTS + 1):
                snapshots.append(index.snapshot())
        wait_to_be_killed(pipe)

    child = Child(hoard)
    child.receive()
    return child


def test_a_new_process_opens_after_more_readers_are_killed_than_there_are_slots(live):
    for _ in range(files.READER_SLOTS // pins.MOST_PINS + 1):
        hoarder(live).kill()
        assert in_child(lambda: whole_generation(Index.open(live.path))) == 0


def test_a_read_clears_a_table_that_killed_readers_filled(live):
    with ExitStack() as children:
        pids = [children.enter_context(hoarder(live)).pid for _ in range(files.READER_SLOTS // pins.MOST_PINS)]
        with pytest.raises(Busy, match="2,048 reads"):
            len(live)
    wait_until_forgotten(pids)
    assert whole_generation(live) == 0


@pytest.mark.parametrize("read", [whole_generation, lambda index: index.search_many(["oak"] * 9), Index.check])
def test_close_during_reads(live, read):
    live.close()
    for _ in range(5):
        index, reading = Index.open(live.path), threading.Event()

        def keep_reading(index=index, reading=reading):
            with suppress(Closed):
                read(index)
                reading.set()

        with repeating(keep_reading, keep_reading, keep_reading):
            assert reading.wait(PATIENCE)
            index.close()


def test_close_from_inside_a_search_as_a_signal_handler_would(live):
    class Closing(dict):
        def get(self, *arguments):
            live.close()
            return super().get(*arguments)

    statistics = live.statistics("oak")
    assert len(live.search("oak", statistics=statistics._replace(frequencies=Closing(oak=20)))) == 10
    with Index.open(live.path) as index:
        assert len(index) == 20


def test_a_write_under_way_outlives_close(live):
    with live.writer() as writer:
        writer.add(generation(1))
        live.close()
    with Index.open(live.path).writer() as writer:  # and outlives a handle that nothing else keeps
        assert writer.delete(19) == 1
    with Index.open(live.path) as index:
        assert whole_generation(index, 19) == 1


def test_an_index_pickles_as_its_path(live):
    with Index.open(live.path, readonly=True) as reader, pickle.loads(pickle.dumps(reader)) as copy:
        assert len(pickle.dumps(reader)) < 100 + len(live.path)
        assert whole_generation(copy) == 0
        with pytest.raises(ReadOnly):
            copy.delete(0)


@pytest.mark.parametrize("method", [pytest.param("fork", marks=forks), "spawn"])
def test_process_pools(live, method):
    expected = live.search("w3")
    with ProcessPoolExecutor(1 if method == "spawn" else 2, multiprocessing.get_context(method)) as pool:
        assert [list(hits) for hits in pool.map(live.search, ["w3"] * 4)] == [list(expected)] * 4
        assert pool.submit(live.delete, 3).result() == 1
    assert "3" not in live


@forks
def test_a_fork_leaves_its_parents_snapshot_whole(live):
    def child():
        with pytest.raises(SnapshotExpired, match="forked"):
            snapshot.search("oak")
        snapshot.close()
        found = whole_generation(live)
        live.close()
        gc.collect()
        return found

    with live.snapshot() as snapshot:
        assert in_child(child) == 0
        for number in range(1, 10):  # which would reuse its pages, had it lost its slot
            live.add(generation(number))
        assert whole_generation(snapshot) == 0
        assert whole_generation(live) == 9


@forks
def test_forks_among_busy_threads(live):
    def read_a_snapshot():
        with live.snapshot() as snapshot:
            assert whole_generation(snapshot) == whole_generation(snapshot)

    def use():
        whole_generation(live)
        return live.add(generation(-1))

    def reopen_and_drop():
        handle = Index.open(live.path)
        handle.cycle = handle  # so that the collector closes it, on whichever thread

    with repeating(lambda: whole_generation(live), read_a_snapshot, reopen_and_drop, rewriter(live)):
        for _ in range(10):
            assert in_child(use) == 20


@forks
def test_a_fork_neither_uses_nor_ends_its_parents_writer(live):
    def child(pipe):
        with pytest.raises(Closed, match="forked"):
            writer.add(generation(2))
        writer.__exit__(None, None, None)
        with pytest.raises(Busy):
            live.writer(timeout=0).__enter__()
        pipe.send(whole_generation(live))
        wait_to_be_killed(pipe)

    with ExitStack() as children:
        with tuned(transaction_bytes=1, batch_characters=1000), live.writer() as writer:
            writer.add(generation(1) + ballast(400))
            assert children.enter_context(Child(child)).receive() == 0
        with live.writer(timeout=0):  # though the child lives on
            assert whole_generation(live) == 1


@forks
def test_a_fork_holds_no_lock_of_a_killed_parent(live):
    def parent(pipe):
        def orphan(_):
            pipe.send(os.getpid())
            time.sleep(PATIENCE)

        with live.writer():
            Child(orphan)
            time.sleep(PATIENCE)

    with Child(parent) as child:
        orphan = child.receive()
    try:
        with live.writer(timeout=5) as writer:
            assert writer.delete(0) == 1
    finally:
        os.kill(orphan, signal.SIGKILL)


@pytest.mark.parametrize(
    "call",
    [
        lambda index: index.similar(0),
        lambda index: index.term_counts(0),
        lambda index: index.search("oak", exclude="elm"),
        lambda index: index.explain("oak", 0),
    ],
)
def test_a_users_analyzer_runs_with_nothing_held(make_index, call):
    freed, meddling = [], threading.Event()

    def meddle(text):
        if meddling.is_set():  # A compaction waits for every read, and refuses to run beside a snapshot.
            thread = threading.Thread(target=lambda: freed.append(index.compact()), daemon=True)
            thread.start()
            thread.join(PATIENCE)
            assert freed
        return text.split()

    index = make_index(["oak elm", "oak"], analyzer=meddle)
    expected = call(index)
    meddling.set()
    assert call(index) == expected
    assert freed


def test_a_read_inside_a_read_leaves_the_outer_one_its_commit(live):
    """A signal handler or a finalizer can search in the middle of a search."""
    with Child(lambda pipe: pipe.recv() and live.add(generation(1))) as child, live._environment.reading():
        child.pipe.send(True)
        child.receive()
        assert whole_generation(live) == 1
        assert read_manifest(live._environment.get).commit == 1
