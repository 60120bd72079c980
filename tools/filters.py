"""What a filter costs, in microseconds a query on the prose corpus.

Each passage gets a random bucket from 0 to 99, and a filter keeps the buckets below a bound. Filtered hits are
first checked against the exhaustive ranking. A filtered top 10 that keeps most documents is set beside the
unfiltered one. One that keeps few is set beside k=1000, which an application would otherwise fetch and then filter.
"""

import random
import sys
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

from diskbm25 import Index, Tokens
from tools.cells import QUERY_COUNTS
from tools.corpus import PROSE, Corpus
from tools.engines.ours import write_compact
from tools.queries import LOGS, query_tokens
from tools.table import figure, markdown
from tools.timing import ROUNDS, best_seconds
from tools.workspace import make_parser

PLAIN, DEEP = "no filter", "no filter, k=1000"
BASELINES = {90: PLAIN, 10: DEEP, 1: DEEP}
"""For each percentage kept, the case to compare with."""
CHECKED_QUERIES = 5


def build(corpus: Corpus, path: Path) -> list[int]:
    """Returns each passage's bucket."""
    buckets = random.Random(0).choices(range(100), k=sum(1 for _ in corpus.token_lines()))
    documents = (
        {"id": row, "text": Tokens(line.split()), "bucket": buckets[row]}
        for row, line in enumerate(corpus.token_lines())
    )
    write_compact(path, documents, store=False, filters={"bucket": int})
    return buckets


def answer(index: Index, queries: list[Tokens], k: int, kept: int | None = None) -> list[list[str]]:
    where = None if kept is None else {"bucket": {"$lt": kept}}
    return [hits.ids for hits in index.search_many(queries, k, where=where, documents=False)]


def check(index: Index, queries: list[Tokens], buckets: list[int]) -> None:
    rankings = answer(index, queries, len(buckets))
    for kept in BASELINES:
        expected = [list(islice((id for id in ids if buckets[int(id)] < kept), 10)) for ids in rankings]
        if answer(index, queries, 10, kept) != expected:
            sys.exit(f"The filter that keeps {kept}% gives other hits than the exhaustive ranking.")


def measure(index: Index, queries: list[Tokens], rounds: int) -> dict[str | int, float]:
    run = partial(answer, index, queries)
    calls: dict[str | int, partial[list[list[str]]]] = {PLAIN: partial(run, 10), DEEP: partial(run, 1000)}
    calls.update({kept: partial(run, 10, kept) for kept in BASELINES})
    return {case: 1e6 * seconds / len(queries) for case, seconds in best_seconds(calls, rounds).items()}


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    options = parser.parse_args()
    corpus = Corpus(options.work, PROSE)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        buckets = build(corpus, Path(scratch, "index"))
        with Index.open(Path(scratch, "index"), readonly=True) as index:
            for log in LOGS:
                queries = list(map(Tokens, query_tokens(corpus, log, QUERY_COUNTS[log])))
                check(index, queries[:CHECKED_QUERIES], buckets)
                times = measure(index, queries, options.rounds)
                rows.append([log, figure(times[PLAIN]), figure(times[DEEP])])
                for kept, baseline in BASELINES.items():
                    ratio = times[kept] / times[baseline]
                    rows[-1].append(f"{figure(times[kept])} ({ratio:.2f}x)")
    filtered = [f"keeps {kept}% (of {'k=10' if case == PLAIN else 'k=1000'})" for kept, case in BASELINES.items()]
    print(markdown(["µs a query", PLAIN, DEEP, *filtered], rows))


if __name__ == "__main__":
    main()
