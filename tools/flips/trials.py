"""An index to damage, the uses that it is put to, and a child process to run them in."""

import faulthandler
import multiprocessing
import shutil
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from typing import Any
from unittest import mock

from diskbm25 import CorruptIndex, Index, merge, system, tuning

RIGHT, REFUSED, WRONG, OTHER_ERROR, DIED, HUNG = OUTCOMES = "right", "refused", "wrong", "other error", "died", "hung"
PATIENCE = 20  # seconds for a use that takes milliseconds
WORDS = [f"w{rank}" for rank in range(40)]
RECORDS = [f"note/{number:03}/{'.' * 150}" for number in range(100)]  # long keys make the tree deep


def build(path: Path) -> bytes:
    """The data file of an index with a tree of three levels, deletes, records, and pages of many ages freed."""
    rng = Random(0)

    def documents(ids: range) -> list[dict[str, Any]]:
        return [{"id": id, "text": " ".join(rng.choices(WORDS, k=6)), "salt": rng.randbytes(60)} for id in ids]

    with Index.create(path, language="none") as index:
        index.add(documents(range(600)))
        with mock.patch.object(tuning, "page_bytes", 16):  # so that it has two pages of deletes
            index.add({"id": id, "text": "w0"} for id in range(600, 740))
        for value in bytes(1_050_000 - 8192), None:  # so that an entry of the free list overflows
            with index.writer() as writer:
                writer.set_record("ballast", value)
        with index.snapshot():  # so that old versions of pages stay in the file, for a damaged pointer to find
            for step in range(8):
                with index.writer() as writer:
                    writer.delete([step, 600 + step, 739 - step])
                    for name in RECORDS[step % 4 :: 4]:
                        writer.set_record(name, [step, bytes(700)])
            index.add(documents(range(740, 750)))
    return (path / "data.mdb").read_bytes()


def answers(path: Path) -> object:
    with Index.open(path) as index:
        hits = index.search(" ".join(WORDS), 1000, documents=False)
        return hits.ids, list(hits.scores), list(index.documents()), list(index.records())


def check(path: Path) -> object:
    with Index.open(path) as index:
        return index.check()


def search(path: Path) -> object:
    with Index.open(path) as index:
        return [(hit.id, hit.score, hit.document) for hit in index.search("w0 w1", 1000)]


def records(path: Path) -> object:
    with Index.open(path) as index:
        return [index.record(name) for name in RECORDS]


def listing(path: Path) -> object:
    with Index.open(path) as index:
        return list(index.records("note/05")), list(index.ids())


def backup(path: Path) -> object:
    with Index.open(path) as index:
        index.backup(path / "copy")
    return _vouched_for(path / "copy")


def merged(path: Path) -> object:
    merge([path], path / "copy")
    return _vouched_for(path / "copy")


def compact(path: Path) -> object:
    with Index.open(path) as index:
        index.compact()
    return _vouched_for(path)


def write(path: Path) -> object:
    with Index.open(path) as index:
        with index.writer() as writer:
            writer.add([{"id": 610, "text": "w1 w2"}])
            writer.set_record(RECORDS[50], None)
        index.optimize()
    return answers(path)


def _vouched_for(copy: Path) -> object:
    """A copy that was made without complaint, and cannot be read, is a wrong answer rather than a refusal."""
    try:
        return answers(copy)
    except CorruptIndex:
        return None


USES: dict[str, Callable[[Path], object]] = {
    "check": check,
    "search": search,
    "record": records,
    "listing": listing,
    "backup": backup,
    "merge": merged,
    "compact": compact,
    "write": write,
}


def use(name: str, data: bytes, path: Path) -> object:
    """On a fresh copy of the data file."""
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir()
    (path / "data.mdb").write_bytes(data)
    return USES[name](path)


def trial(data: bytes, path: Path, right: dict[str, object]) -> dict[str, str]:
    """Each use's outcome. After a death or a hang, another child takes the uses that are left."""
    outcomes: dict[str, str] = {}
    while left := [name for name in right if name not in outcomes]:
        ours, theirs = multiprocessing.Pipe()
        child = multiprocessing.get_context("fork" if system.CAN_FORK else "spawn").Process(
            target=_run, args=(left, data, path, right, theirs)
        )
        child.start()
        theirs.close()
        for name in left:
            try:
                outcomes[name] = ours.recv() if ours.poll(PATIENCE) else HUNG
            except EOFError:
                outcomes[name] = DIED
            if outcomes[name] in (DIED, HUNG):
                break
        child.kill()
        child.join()
        ours.close()
    return outcomes


def _run(names: list[str], data: bytes, path: Path, right: dict[str, object], pipe: Connection) -> None:
    faulthandler.disable()
    for name in names:
        try:
            pipe.send(RIGHT if use(name, data, path) == right[name] else WRONG)
        except CorruptIndex:
            pipe.send(REFUSED)
        except Exception:
            pipe.send(OTHER_ERROR)
