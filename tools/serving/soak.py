"""Search, replace and delete through a server at a steady pace, watch what it holds, and compare with a fresh index.

Needs Linux. Exits with 1 at any error, any difference, or a quantity that is not level.
"""

import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from urllib.parse import urlencode

import lmdb

from diskbm25 import Index
from tools.corpus import Corpus, corpus_name
from tools.queries import query_texts
from tools.serving.server import Server, call, scratch_index, serving
from tools.table import figure, markdown
from tools.workspace import make_parser, megabytes, note

SEARCHES_A_SECOND, ROUNDS_A_SECOND = 50, 2
# A round. The file is at its largest when all segments merge, once 1.4 times the corpus has been rewritten,
# and each half of the run must see that happen.
REPLACED, DELETED = 800, 200
SAMPLES = 240
GROWTH = 1.1  # a quantity is level if its peak in the second half is within this of its peak in the first
SLOTS = 6  # the server's threads, each of which may be reading when a sample is taken


class Traffic:
    """`live` is what the index should hold, in the order of adding."""

    def __init__(self, corpus: Corpus) -> None:
        self.texts, self.queries = list(corpus.texts()), query_texts(corpus, "web")
        self.live = {str(row): text for row, text in enumerate(self.texts)}
        self._reading, self._writing = Random(0), Random(1)
        self._gone: list[str] = []

    def search(self, connection: HTTPConnection) -> None:
        options = self._reading.choice([{}, {}, {"count": "true"}, {"match": "all"}, {"offset": 10}])
        call(connection, f"/api/search?{urlencode({'q': self._reading.choice(self.queries), **options})}")

    def write(self, connection: HTTPConnection) -> None:
        """Two commits. The ids that one round deletes are added again by the next, so the index keeps its size."""
        ids = [str(row) for row in self._writing.sample(range(len(self.texts)), REPLACED + DELETED)]
        texts = {id: self._writing.choice(self.texts) for id in self._gone + ids[:REPLACED]}
        replaced = sum(self.live.pop(id, None) is not None for id in texts)
        self.live.update(texts)
        reply = call(connection, "/api/documents", {"documents": [{"id": id, "text": texts[id]} for id in texts]})
        self._gone = ids[REPLACED:]
        reply |= call(connection, "/api/delete", {"ids": self._gone})
        for id in self._gone:
            del self.live[id]
        if reply != {"added": len(texts), "replaced": replaced, "deleted": DELETED}:
            raise RuntimeError(f"a round that added {len(texts)} and replaced {replaced} gave {reply}")


def ticks(rate: float, seconds: float, stop: threading.Event) -> Iterator[None]:
    """Those that are missed are not made up for."""
    end = time.monotonic() + seconds
    while (now := time.monotonic()) < end and not stop.is_set():
        yield
        stop.wait(now + 1 / rate - time.monotonic())


def sample(server: Server, path: Path) -> dict[str, float]:
    heap = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
    assert heap is not None
    with lmdb.open(str(path), readonly=True) as environment:
        slots = re.findall(rf"(?m)^\s*{server.pid} ", environment.readers())
    return {
        "Heap, MB": int(heap[1]) * 1024 / 1e6,
        "File, MB": megabytes(path),
        "Descriptors": len(os.listdir(f"/proc/{server.pid}/fd")),
        "Reader slots": len(slots),
    }


def soak(server: Server, path: Path, traffic: Traffic, seconds: float) -> list[dict[str, float]]:
    stop = threading.Event()

    def repeat(step: Callable[[HTTPConnection], None], rate: float) -> int:
        try:
            with server.connect() as connection:
                return len([step(connection) for _ in ticks(rate, seconds, stop)])
        finally:
            stop.set()

    with ThreadPoolExecutor(2) as pool:
        searches = pool.submit(repeat, traffic.search, SEARCHES_A_SECOND)
        rounds = pool.submit(repeat, traffic.write, ROUNDS_A_SECOND)
        try:
            samples = [sample(server, path) for _ in ticks(SAMPLES / seconds, seconds, stop)]
        finally:
            stop.set()
    done = rounds.result()
    print(
        f"{seconds:,.0f} s without an error: {searches.result():,} searches, and {2 * done:,} commits that replaced "
        f"{done * REPLACED:,} and deleted {done * DELETED:,} of {len(traffic.texts):,} passages.\n"
    )
    return samples


def report_levels(samples: list[dict[str, float]]) -> bool:
    """Prints each quantity's peak in each quarter of the run, and returns whether all are level."""
    quarters = [samples[len(samples) * at // 4 : len(samples) * (at + 1) // 4] for at in range(4)]
    rows = []
    for name in samples[0]:
        peaks = [max(each[name] for each in quarter) for quarter in quarters]
        level = max(peaks[2:]) <= (SLOTS if name == "Reader slots" else GROWTH * max(peaks[:2]))
        cells = [figure(peak) if isinstance(peak, float) else str(peak) for peak in peaks]
        rows.append([name, *cells, "yes" if level else "no"])
    print(markdown(["Peak in quarter", "1", "2", "3", "4", "Level"], rows))
    return all(row[-1] == "yes" for row in rows)


def report_agreement(server: Server, path: Path, traffic: Traffic) -> bool:
    with Index.create(path.with_name("fresh")) as fresh, Index.open(path) as soaked, server.connect() as connection:
        fresh.add({"id": id, "text": text} for id, text in traffic.live.items())
        soaked.check()
        same_ids, equal = list(soaked.ids()) == list(traffic.live), 0
        for query in traffic.queries:
            reply = call(connection, "/api/search", {"q": query, "k": 100, "width": 0, "count": True})
            served = [(hit["id"], hit["score"], hit["document"]) for hit in reply["hits"]]
            equal += served == list(fresh.search(query, 100)) and reply["total"] == fresh.count(query)
    print(f"\n{equal:,} of {len(traffic.queries):,} queries give a fresh index's top 100 and count.")
    print(f"The index passes its check, and its ids {'are' if same_ids else 'are NOT'} those expected.")
    return same_ids and equal == len(traffic.queries)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--corpus", type=corpus_name, default="prose")
    parser.add_argument("--seconds", type=float, default=1200, help="default 1200")
    options = parser.parse_args()
    corpus = Corpus(options.work, options.corpus)
    traffic = Traffic(corpus)
    with scratch_index(corpus) as path, serving(path, "--writable") as server:
        note(f"soaking {server.url} for {options.seconds:,.0f} s")
        level = report_levels(soak(server, path, traffic, options.seconds))
        agrees = report_agreement(server, path, traffic)
    sys.exit(not (level and agrees))


if __name__ == "__main__":
    main()
