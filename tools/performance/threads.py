"""Two threads against one on prose at k=10: inside `search_many`, and as Python threads calling `search`."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from tools.corpus import Corpus
from tools.engines import Ours
from tools.performance.results import Report, Result
from tools.queries import query_tokens
from tools.timing import best_seconds

K = 10
ROUNDS = 20  # a round counts only if both cores were undisturbed for all of it
QUERY_COUNTS = {"questions": 2000, "paragraphs": 200}
WAYS = "search_many", "search"


def search_from_threads(index: Any, queries: list[Any], threads: int) -> None:
    remaining = iter(queries)  # shared, so that neither thread idles while the other has work

    def drain() -> list[Any]:
        answers = (index.search(query, k=K, documents=False) for query in remaining)
        return [(hits.ids, hits.scores) for hits in answers]

    with ThreadPoolExecutor(threads) as pool:
        for future in [pool.submit(drain) for _ in range(threads)]:
            future.result()


def measure(work: Path) -> Report:
    from diskbm25 import Tokens

    corpus = Corpus(work)
    ours = Ours(Ours.index_path(corpus))
    results = []
    for log, count in QUERY_COUNTS.items():
        queries: list[Any] = [Tokens(tokens) for tokens in query_tokens(corpus, log, count)]
        calls = {}
        for threads in (1, 2):
            calls["search_many", threads] = ours.prepare(queries, K, threads=threads)
            calls["search", threads] = partial(search_from_threads, ours.index, queries, threads)
        if calls["search_many", 1]() != calls["search_many", 2]():
            raise RuntimeError(f"Two threads give other hits than one on {log}")
        best = {key: seconds * 1e6 / len(queries) for key, seconds in best_seconds(calls, ROUNDS).items()}
        results += [Result(f"{way} on 2 threads, {log}", "µs", best[way, 2], "1 thread", best[way, 1]) for way in WAYS]
    return Report(results)
