"""Shards of the prose corpus: that they give one build's hits, and what they cost.

Shards are built on a cluster of worker processes on this machine. Searched on the workers, searched in this process,
and merged, they must give the ids and scores of a single build of the same documents in shard order, or this exits
with 1. Times are in microseconds a query, at k=10, without documents.
"""

import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from diskbm25 import Index, Shards, cluster, sources
from tools.cells import QUERY_COUNTS
from tools.corpus import PROSE, Corpus
from tools.queries import LOGS, query_texts
from tools.table import figure, markdown
from tools.timing import best_seconds, seconds
from tools.workspace import make_parser, megabytes

LONE_QUERIES = 30  # of each log, that are also sent one at a time


def build_single(corpus: Corpus, path: Path, shards: int) -> float:
    """In shard order. The time includes reading the file once, and leaves the sorting out."""
    documents: list[Any] = []
    reading = seconds(lambda: documents.extend(sources.read(corpus.jsonl())))
    documents.sort(key=lambda document: cluster.shard_of(document["id"], shards))
    with Index.create(path, store=False) as index:
        return reading + seconds(lambda: (index.add(documents), index.optimize()))


def check(single: Index, others: dict[str, Any], logs: dict[str, list[str]]) -> None:
    for k, step in (10, 1), (1000, 10):
        queries = [query for log in logs.values() for query in log[::step]]
        expected = single.search_many(queries, k)
        for name, other in others.items():
            if other.search_many(queries, k) != expected:
                sys.exit(f"At k={k}, {name} gives other hits than the single build.")
        print(f"k={k}: all give the single build's {sum(map(len, expected)):,} hits for {len(queries)} queries.")


def one_by_one(reader: Any, queries: list[str]) -> object:
    return [reader.search(query, documents=False) for query in queries]


def measure(readers: dict[str, Any], queries: list[str], rounds: int) -> dict[str, float]:
    lone = queries[:LONE_QUERIES]
    calls: dict[tuple[str, int], Callable[[], object]] = {}
    for name, reader in readers.items():
        calls[f"{name}, in a batch", len(queries)] = partial(reader.search_many, queries, documents=False)
        calls[f"{name}, one at a time", len(lone)] = partial(one_by_one, reader, lone)
    return {name: 1e6 * time / count for (name, count), time in best_seconds(calls, rounds).items()}


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--shards", type=int, default=4)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    corpus, count = Corpus(options.work, PROSE), options.shards
    logs = {log: query_texts(corpus, log, QUERY_COUNTS[log]) for log in LOGS}
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=options.work)))
        client = stack.enter_context(cluster.connect(workers=options.workers))
        build = partial(cluster.build, client, corpus.jsonl(), scratch / "shards", shards=count, store=False)
        times = {"single": build_single(corpus, scratch / "single", count), "shards": seconds(build)}
        remote = cluster.ClusterShards(client, scratch / "shards")
        times["merged"] = seconds(partial(remote.merge, scratch / "merged"))
        single, merged = (stack.enter_context(Index.open(scratch / name)) for name in ("single", "merged"))
        sharded = {
            f"{count} shards in this process": stack.enter_context(Shards.open(scratch / "shards")),
            f"{count} shards on {options.workers} workers": remote,
        }
        print(f"{len(single):,} passages; the shards have {', '.join(f'{size:,}' for size in remote.sizes())}.")
        check(single, {"the merged index": merged, **sharded}, logs)
        rows = [[name, figure(time), figure(megabytes(scratch / name))] for name, time in times.items()]
        print(markdown(["index", "seconds", "MB"], rows), end="\n\n")
        costs = [measure({"one index": merged, **sharded}, logs[log], options.rounds) for log in LOGS]
        print(markdown(["µs a query", *LOGS], [[name, *(figure(cost[name]) for cost in costs)] for name in costs[0]]))


if __name__ == "__main__":
    main()
