"""diskbm25.compat beside rank_bm25 on prose passages: the speed of `get_scores`, and memory.

Both are given the common tokens, streamed from a file, and their scores are checked against each other.
Memory is measured in a fresh process for each (on Linux), as growth over the process with its imports done:
the heap that a model holds once it has answered the queries, and the peak resident size, which also counts
building it and the pages of the mapped index.
"""

import importlib
import multiprocessing
import re
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from tools.corpus import PROSE, Corpus
from tools.queries import query_tokens
from tools.table import figure, markdown
from tools.timing import ROUNDS, best_seconds
from tools.workspace import make_parser

PEER, OURS = "rank_bm25", "diskbm25.compat"
SPEED, HEAP = "get_scores, ms a query", "heap held, MB"

Queries = list[list[str]]


def passages(corpus: Corpus, count: int) -> Iterator[list[str]]:
    return map(str.split, islice(corpus.token_lines(), count))


def status_megabytes(name: str) -> float:
    [kilobytes] = re.findall(rf"{name}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return int(kilobytes) * 1024 / 1e6


def ask(model: Any, queries: Queries) -> None:
    for query in queries:
        model.get_scores(query)


def footprint(module: str, corpus: Corpus, count: int, queries: Queries) -> dict[str, float]:
    okapi = importlib.import_module(module).BM25Okapi
    heap, resident, start = status_megabytes("RssAnon"), status_megabytes("VmRSS"), time.perf_counter()
    model = okapi(passages(corpus, count))
    building = time.perf_counter() - start
    ask(model, queries)
    return {
        HEAP: status_megabytes("RssAnon") - heap,
        "peak resident, MB": status_megabytes("VmHWM") - resident,
        "building, s": building,
    }


def in_fresh_process(*arguments: Any) -> dict[str, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(footprint, *arguments).result()


def milliseconds(corpus: Corpus, count: int, queries: Queries, rounds: int) -> dict[str, float]:
    models = {name: importlib.import_module(name).BM25Okapi(passages(corpus, count)) for name in (PEER, OURS)}
    for query in queries:
        np.testing.assert_allclose(models[OURS].get_scores(query), models[PEER].get_scores(query), rtol=1e-9)
    best = best_seconds({name: partial(ask, model, queries) for name, model in models.items()}, rounds)
    return {name: 1e3 * seconds / len(queries) for name, seconds in best.items()}


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--passages", type=int, default=100_000)
    parser.add_argument("--queries", type=int, default=30, metavar="N", help="from the start of the questions log")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    options = parser.parse_args()
    corpus = Corpus(options.work, PROSE)
    queries = query_tokens(corpus, "questions", options.queries)
    speeds = milliseconds(corpus, options.passages, queries, options.rounds)
    peer, ours = (
        {SPEED: speeds[name], **in_fresh_process(name, corpus, options.passages, queries)} for name in (PEER, OURS)
    )
    ratios = {row: peer[row] / ours[row] for row in peer}
    rows = [[row, figure(peer[row]), figure(ours[row]), f"{figure(ratios[row])}x"] for row in peer]
    print(markdown([f"{options.passages:,} passages", PEER, OURS, "ratio"], rows))


if __name__ == "__main__":
    main()
