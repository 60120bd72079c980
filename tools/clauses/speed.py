"""Times on the prose corpus, from text to ten ids and scores, with a warm cache and one segment."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median, quantiles
from typing import Any

from diskbm25 import Index
from diskbm25.search import expansions
from tools.cells import CELLS, QUERY_COUNTS
from tools.corpus import Corpus
from tools.engines.texts import our_index
from tools.queries import query_texts
from tools.table import figure, markdown
from tools.timing import best_seconds, seconds

ROUNDS = 15


def keystrokes(work: Path) -> str:
    """Each query's time is its least in five passes, so that the tail is the queries' and not the machine's.

    The engine remembers the words that it has lately looked up. Each pass starts with none of them.
    """
    corpus = Corpus(work)
    finished = query_texts(corpus, "web")
    typed = [query[:end] for query in finished for end in range(1, len(query) + 1)]
    with Index.open(our_index(corpus), readonly=True) as index:

        def timed_pass(queries: list[str], forgetting: bool, **options: Any) -> Iterator[float]:
            for number, query in enumerate(queries):
                if forgetting or not number:
                    expansions.recent.clear()
                yield 1e6 * seconds(partial(index.search, query, documents=False, **options))

        def row(title: str, queries: list[str], forgetting: bool = False, **options: Any) -> list[str]:
            times = list(map(min, *(list(timed_pass(queries, forgetting, **options)) for _ in range(5))))
            figures = median(times), quantiles(times, n=100)[-1], max(times)
            return [title, f"{len(queries):,}", *map(figure, figures)]

        rows = [
            row("Finished, plain", finished),
            row("Every keystroke, in order", typed, prefix=True, typos=True),
            row("The same, remembering no words", typed, forgetting=True, prefix=True, typos=True),
        ]
    return markdown(["The web log, µs a query", "Queries", "Median", "p99", "Slowest"], rows)


def cost_of_positions(work: Path) -> str:
    corpus, cells = Corpus(work), {}
    paths = [our_index(corpus, store=False, positions=positions) for positions in (True, False)]
    with Index.open(paths[0], readonly=True) as having, Index.open(paths[1], readonly=True) as lacking:
        for cell, (log, k) in CELLS.items():
            queries = query_texts(corpus, log, QUERY_COUNTS[log])
            calls = {index: partial(index.search_many, queries, k, documents=False) for index in (having, lacking)}
            cells[f"{cell}, µs"] = [1e6 * time / len(queries) for time in best_seconds(calls, ROUNDS).values()]
        cells["Geometric mean, µs"] = list(map(geometric_mean, zip(*cells.values(), strict=True)))
    rows = [[name, figure(first), figure(second), f"{first / second:.2f}x"] for name, (first, second) in cells.items()]
    return markdown(["Plain queries", "With positions", "Without", "Ratio"], rows)
