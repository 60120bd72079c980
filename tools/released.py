"""Share an index with release 0.1.0, which runs in another process from a compiled checkout of it.

The release must go on using an index of format 1 that this code writes to. Once the index is reindexed, the release
must raise one of its own errors and change nothing, whether it opens the index then or has had it open all along.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import diskbm25
from diskbm25 import Error, Index
from tools.checkout import Remote


def documents(first: int, count: int) -> list[dict[str, Any]]:
    return [{"id": str(n), "text": f"oak running C++ w{n % 7}", "n": n} for n in range(first, first + count)]


def answers(reader: Any) -> object:
    hits = reader.search("oak runs w3", 500, where={"n": {"$gte": 5}})
    return hits.ids, list(hits.scores), list(reader.documents()), list(reader.terms()), reader.record("note")


def beside(index: Index) -> Path:
    return Path(index.path).with_name("beside")


CALLS: dict[str, Callable[[Index], object]] = {
    "search": lambda index: index.search("oak"),
    "get": lambda index: index.get("1"),
    "stats": lambda index: index.stats(),
    "snapshot": lambda index: index.snapshot().search("oak"),
    "record": lambda index: index.record("note"),
    "add": lambda index: index.add(documents(900, 5)),
    "delete": lambda index: index.delete("1"),
    "optimize": lambda index: index.optimize(),
    "check": lambda index: index.check(),
    "backup": lambda index: index.backup(beside(index)),
    "compact": lambda index: index.compact(),
    "merge": lambda index: diskbm25.merge([index.path], beside(index)),
    "open": lambda index: Index.open(index.path).search("oak"),
    "create": lambda index: Index.create(index.path, filters={"n": int}, exist_ok=True).search("oak"),
}


class Handle:
    """The release's side."""

    def create(self, path: Path) -> None:
        self._index = Index.create(path, filters={"n": int})
        self._index.add(documents(0, 100))
        self._index.search("oak")

    def close(self) -> None:
        self._index.close()

    def answers(self) -> object:
        self._index.check()
        return answers(self._index)

    def make(self, call: str) -> None:
        CALLS[call](self._index)


@contextmanager
def released_index(release: Remote) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        release.call("create", path := Path(folder, "index"))
        yield path
        release.call("close")


def share_format_1(release: Remote) -> bool:
    """Returns whether both sides gave the same answers after each of their writes."""
    with released_index(release) as path, Index.open(path) as index:
        agreed = []
        for first in range(50, 400, 50):
            with index.writer() as writer:
                writer.add(documents(first, 80))
                writer.delete(range(first, first + 10))
                writer.set_record("note", first)
            agreed.append(release.call("answers") == answers(index))
        for write in index.optimize, lambda: release.call("make", "add"), lambda: release.call("make", "optimize"):
            write()
            agreed.append(release.call("answers") == answers(index))
        return all(agreed) and index.stats().format == 1


def after_reindex(release: Remote, call: str, is_open: bool) -> tuple[Exception | None, bool]:
    """Returns what the call raised, and whether the index is as the reindex left it."""
    with released_index(release) as path:
        if not is_open:
            release.call("close")
        with Index.open(path) as index:
            index.reindex(language="german")
            before = index.commit, index.check(), answers(index)
        raised = None
        try:
            release.call("make", call)
        except Exception as error:
            raised = error
        with Index.open(path) as index:
            return raised, before == (index.commit, index.check(), answers(index))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, metavar="CHECKOUT")
    with closing(Remote(parser.parse_args().checkout, "tools.released:Handle")) as release:
        passed = [share_format_1(release)]
        print(f"format 1, written by both: {'the same answers' if passed[0] else 'FAILED'}")
        cases = [(call, True) for call in CALLS] + [(call, False) for call in ("open", "create", "merge")]
        for call, is_open in cases:
            raised, unchanged = after_reindex(release, call, is_open)
            passed.append(isinstance(raised, Error) and unchanged)
            outcome = f"{raised!r}, index {'unchanged' if unchanged else 'changed'}{'' if passed[-1] else ': FAILED'}"
            print(f"{call}, with {'a' if is_open else 'no'} handle open: {outcome}")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
