"""One turn in passing indexes between systems: check each as it was left, and then add commits. A new one is made.

An index carries the hits that its last writer got, and they must come out the same here, to the last bit.
"""

import sys
from pathlib import Path

from diskbm25 import Index
from tools.crash import WORDS, Broken, Model, write

COMMITS_A_TURN = 12


def hits_of(index: Index) -> list[list[str]]:
    queries = (" ".join(WORDS[start::17]) for start in range(17))
    return [[f"{hit.id} {hit.score.hex()}" for hit in index.search(query, 50)] for query in queries]


def take_turn(path: Path) -> None:
    with Index.create(path, language="none", exist_ok=True) as index:
        if last := index.record("commit") or 0:
            Model().at(last).compare(index)
            index.check()
            if hits_of(index) != index.record("hits"):
                raise Broken(f"the hits in {path} are not those that {index.record('system')} got")
            print(f"{path.name}: {sys.platform} finds the documents and scores that {index.record('system')} left")
        for commit in range(last + 1, last + 1 + COMMITS_A_TURN):
            write(index, commit)
        hits = hits_of(index)
        with index.writer() as writer:
            writer.set_record("hits", hits)
            writer.set_record("system", sys.platform)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        take_turn(Path(name))
