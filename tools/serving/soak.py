"""Search, replace and delete through a server at a steady pace, watch what it holds, and compare with a fresh index.

Needs Linux and psutil. Exits with 1 at any error, any difference, or a quantity that is not level.
"""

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
import psutil

from diskbm25 import Index
from tools.corpus import Corpus, corpus_name
from tools.live.command import MB, heap_mb
from tools.queries import query_texts
from tools.serving.server import FILTERS, Server, call, passage, scratch_index, serving
from tools.table import figure, markdown
from tools.workspace import make_parser, megabytes, note

SEARCHES_A_SECOND, ROUNDS_A_SECOND = 50, 2
# A round. The file is at its largest when all segments merge, once 1.4 times the corpus has been rewritten,
# and each half of the run must see that happen.
REPLACED, DELETED = 800, 200
SAMPLES = 240
GROWTH = 1.1  # a quantity is level if its peak in the second half is within this of its peak in the first
WORKERS = 2
SLOTS = 7 * WORKERS  # Each of a worker's threads may be reading when a sample is taken.
OPTIONS = [
    {},
    {"count": "true"},
    {"match": "all"},
    {"offset": 10},
    {"typos": "true", "prefix": "true"},
    {"sort": "shelf"},
]


class Traffic:
    """`live` is what the index should hold, in the order of adding."""

    def __init__(self, corpus: Corpus) -> None:
        self.texts, self.queries = list(corpus.texts()), query_texts(corpus, "web")
        self.live = {str(row): text for row, text in enumerate(self.texts)}
        self._reading, self._writing = Random(0), Random(1)
        self._gone: list[str] = []

    def search(self, connection: HTTPConnection) -> None:
        """One request in four is a phrase, and one asks for a facet."""
        text, kind = self._reading.choice(self.queries), self._reading.randrange(4)
        if kind == 0:
            call(connection, "/api/search", {"q": f'"{text}"', "syntax": True})
        elif kind == 1:
            call(connection, "/api/facets", {"q": text, "keys": "shelf"})
        else:
            call(connection, f"/api/search?{urlencode({'q': text, **self._reading.choice(OPTIONS)})}")

    def write(self, connection: HTTPConnection) -> None:
        """Two commits. The ids that one round deletes are added again by the next, so the index keeps its size."""
        ids = [str(row) for row in self._writing.sample(range(len(self.texts)), REPLACED + DELETED)]
        texts = {id: self._writing.choice(self.texts) for id in self._gone + ids[:REPLACED]}
        replaced = sum(self.live.pop(id, None) is not None for id in texts)
        self.live.update(texts)
        reply = call(connection, "/api/documents", {"documents": [passage(*each) for each in texts.items()]})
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
    """Each quantity is summed over the workers and their parent."""
    parent = psutil.Process(server.pid)
    processes = [parent, *parent.children()]
    with lmdb.open(str(path), readonly=True) as environment:
        readers = environment.readers()
    return {
        "Heap, MB": sum(heap_mb(process.pid) for process in processes) * MB / 1e6,
        "File, MB": megabytes(path),
        "Descriptors": sum(process.num_fds() for process in processes),
        "Reader slots": sum(len(re.findall(rf"(?m)^\s*{process.pid} ", readers)) for process in processes),
    }


def soak(server: Server, path: Path, traffic: Traffic, seconds: float) -> list[dict[str, float]]:
    stop = threading.Event()

    def on_new_connection(step: Callable[[HTTPConnection], None]) -> None:
        """A connection stays with one worker, so keeping it would leave the other idle."""
        with server.connect() as connection:
            step(connection)

    def repeat(step: Callable[[HTTPConnection], None], rate: float) -> int:
        try:
            return len([on_new_connection(step) for _ in ticks(rate, seconds, stop)])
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
    rows, growing = [], []
    for name in samples[0]:
        peaks = [max(each[name] for each in quarter) for quarter in quarters]
        if max(peaks[2:]) > (SLOTS if name == "Reader slots" else GROWTH * max(peaks[:2])):
            growing.append(name)
        rows.append([name, *(figure(peak) if isinstance(peak, float) else str(peak) for peak in peaks)])
    print(markdown(["Peak in quarter", "1", "2", "3", "4"], rows))
    if growing:
        note(f"These are not level: {'; '.join(growing)}")
    return not growing


def agrees_on(query: str, connection: HTTPConnection, fresh: Index) -> bool:
    for text in query, f'"{query}"':
        reply = call(connection, "/api/search", {"q": text, "syntax": True, "k": 100, "width": 0, "count": True})
        served = [(hit["id"], hit["score"], hit["document"]) for hit in reply["hits"]]
        if served != list(fresh.search(text, 100, syntax=True)) or reply["total"] != fresh.count(text, syntax=True):
            return False
    counts = call(connection, "/api/facets", {"q": query, "keys": "shelf"})["facets"]["shelf"]
    return [(each["value"], each["count"]) for each in counts] == list(fresh.facets(query, "shelf")["shelf"].items())


def report_agreement(server: Server, path: Path, traffic: Traffic) -> bool:
    with Index.create(path.with_name("fresh"), filters=FILTERS) as fresh, Index.open(path) as soaked:
        fresh.add(passage(*each) for each in traffic.live.items())
        soaked.check()
        same_ids = list(soaked.ids()) == list(traffic.live)
        with server.connect() as connection:
            equal = sum(agrees_on(query, connection, fresh) for query in traffic.queries)
    print(f"\n{equal:,} of {len(traffic.queries):,} queries give a fresh index's top 100, count, phrase and facet.")
    print(f"The index passes its check, and its ids {'are' if same_ids else 'are NOT'} those expected.")
    return same_ids and equal == len(traffic.queries)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--corpus", type=corpus_name, default="prose")
    parser.add_argument("--seconds", type=float, default=1200, help="default 1200")
    options = parser.parse_args()
    corpus = Corpus(options.work, options.corpus)
    traffic = Traffic(corpus)
    with scratch_index(corpus) as path, serving(path, "--writable", "--workers", str(WORKERS)) as server:
        note(f"soaking {server.url} for {options.seconds:,.0f} s")
        level = report_levels(soak(server, path, traffic, options.seconds))
        agrees = report_agreement(server, path, traffic)
    sys.exit(not (level and agrees))


if __name__ == "__main__":
    main()
