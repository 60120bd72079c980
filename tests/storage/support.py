"""Other processes and threads to share an index with, and a way into its file."""

import faulthandler
import multiprocessing
import os
import pickle
import signal
import threading
import time
import traceback
from contextlib import contextmanager, suppress
from pathlib import Path

import lmdb

from diskbm25 import system, tuning
from diskbm25.storage import keys

PATIENCE = 60 if system.CAN_FORK else 300  # seconds before a wait counts as a hang


class Child:
    """Runs `work(pipe)` in a forked process, and sends back what it returns or raises.

    Windows starts a new interpreter instead, which gets the work and the tuning by value, and opens any index afresh.
    """

    def __init__(self, work):
        self.pipe, theirs = multiprocessing.Pipe()
        self._spawned = None if system.CAN_FORK else _spawn(work, theirs)
        self.pid = self._spawned.pid if self._spawned else os.fork()
        if not self.pid:
            _answer(work, theirs)
        theirs.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def receive(self):
        """Raises EOFError if the child has died."""
        with suppress(BrokenPipeError):  # This is how Windows tells of a death.
            assert self.pipe.poll(PATIENCE), "the child hangs"
        message = self.pipe.recv()
        if isinstance(message, AssertionError):
            raise message
        return message

    def kill(self):
        if self.pid:
            if self._spawned:
                self._spawned.kill()
                self._spawned.join()
                self._spawned.close()
            else:
                os.kill(self.pid, signal.SIGKILL)
                os.waitpid(self.pid, 0)
            self.pipe.close()
            self.pid = None


def _answer(work, pipe):
    try:
        faulthandler.enable(2)
        pipe.send(work(pipe))
    except BaseException:
        pipe.send(AssertionError(traceback.format_exc()))
    finally:
        os._exit(0)


def _spawn(work, pipe):
    import cloudpickle

    sizes = {name: value for name, value in vars(tuning).items() if not name.startswith("_")}
    process = multiprocessing.Process(target=_answer_afresh, args=[cloudpickle.dumps(work), sizes, pipe])
    process.start()
    return process


def _answer_afresh(pickled, sizes, pipe):
    vars(tuning).update(sizes)
    _answer(lambda pipe: pickle.loads(pickled)(pipe), pipe)


def in_child(work):
    with Child(lambda pipe: work()) as child:
        return child.receive()


def wait_to_be_killed(pipe):
    pipe.send("waiting")
    time.sleep(PATIENCE)


@contextmanager
def repeating(*steps):
    """Each step runs over and over on a thread of its own, at least once, and must not raise."""
    stop, failures = threading.Event(), []

    def repeat(step):
        try:
            step()
            while not stop.wait(0.0002):
                step()
        except BaseException as error:
            failures.append(error)

    threads = [threading.Thread(target=repeat, args=[step], daemon=True) for step in steps]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(PATIENCE)
    assert not any(thread.is_alive() for thread in threads), "a thread hangs"
    if failures:
        raise failures[0]


def raw(path):
    """LMDB itself, on an index that this process has closed."""
    return lmdb.open(str(path), map_size=1 << (24 if system.FILE_SPANS_MAP else 28), sync=False, lib_version=0)


def stored_values(path):
    with raw(path) as database, database.begin() as transaction:
        return dict(transaction.cursor())


def store(path, key, value):
    """None removes it."""
    with raw(path) as database:
        with database.begin(write=True) as transaction:
            transaction.delete(key) if value is None else transaction.put(key, value)
        used = (database.info()["last_pgno"] + 1) * database.stat()["psize"]
    data = Path(path, "data.mdb")
    os.truncate(data, used if system.FILE_SPANS_MAP else max(used, data.stat().st_size))


def reseal(path, stream, old, new):
    """Changes bytes on the first page of the first segment's stream, and gives the page a valid checksum."""
    key = keys.page_key(1, stream, 0)
    page = bytes(keys.unseal(key, stored_values(path)[key]))
    assert (page.count(old), len(old)) == (1, len(new))
    store(path, key, keys.seal(key, page.replace(old, new)))


def stored_segments(path):
    return {keys.segment_of(key) for key in stored_values(path) if key.startswith(keys.SEGMENTS)}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def generation(number, size=20):
    """The same ids each time, so that a reader can tell a whole commit from a mixture."""
    return [{"id": id, "text": f"oak g{number} w{id % 7}", "generation": number} for id in range(size)]


def whole_generation(reader, size=20):
    hits = reader.search("oak", k=10 * size)
    assert hits.ids == [str(id) for id in range(size)]
    [number] = {hit.document["generation"] for hit in hits}
    return number


def ballast(kilobytes, name="ballast"):
    """Documents that do not compress."""
    return [{"id": f"{name}{n}", "text": "ballast", "bytes": os.urandom(10_000)} for n in range(kilobytes // 10)]
