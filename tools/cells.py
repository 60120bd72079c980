"""Time the six cells (three query logs, at k=10 and k=1000) in microseconds a query.

Every engine gets the same tokens, one thread, a warm cache and one segment, and returns ids and scores.
Hits are first checked against those of bm25s. Engines then take turns, and each keeps its best round.
"""

import statistics
from collections.abc import Iterable, Mapping, Sequence

from tools.agreement import check_exact, check_similar
from tools.corpus import PROSE, Corpus, corpus_name
from tools.engines import ENGINES, Bm25s, Engine, Ours
from tools.queries import LOGS, query_tokens
from tools.table import figure, markdown
from tools.timing import ROUNDS, best_seconds
from tools.workspace import make_parser, note

CELLS = {f"{log}@{k}": (log, k) for k in (10, 1000) for log in LOGS}

# Enough queries for a steady figure, and few enough for a run of a minute or two.
QUERY_COUNTS = {"web": 301, "questions": 400, "paragraphs": 60}
LARGE_CORPUS_QUERY_COUNTS = {"web": 120, "questions": 80, "paragraphs": 16}
LARGE_CORPUS_BYTES = 500_000_000

Timings = dict[str, dict[str, float]]
"""Microseconds a query, by cell and then by engine."""


def measure(
    corpus: Corpus,
    engine_types: Iterable[type[Engine]] = tuple(ENGINES.values()),
    cells: Iterable[str] = tuple(CELLS),
    query_count: int | None = None,
    rounds: int = ROUNDS,
    check: bool = True,
) -> Timings:
    engines = {kind.name: kind(kind.index_path(corpus)) for kind in engine_types}
    reference = (engines.get(Bm25s.name) or Bm25s(Bm25s.index_path(corpus))) if check else None
    large = corpus.jsonl().stat().st_size > LARGE_CORPUS_BYTES
    counts = LARGE_CORPUS_QUERY_COUNTS if large else QUERY_COUNTS
    timings = {}
    for cell in cells:
        log, k = CELLS[cell]
        queries = query_tokens(corpus, log, query_count or counts[log])
        note(f"{cell}: {len(queries)} queries")
        timings[cell] = time_cell(engines, reference, queries, k, rounds)
    return timings


def time_cell(
    engines: Mapping[str, Engine], reference: Engine | None, queries: Sequence[list[str]], k: int, rounds: int
) -> dict[str, float]:
    calls = {name: engine.prepare(queries, k) for name, engine in engines.items()}
    rankings = {name: engines[name].rankings(call()) for name, call in calls.items()}  # also the warm-up
    if reference is not None:
        expected = rankings.pop(reference.name, None) or reference.rankings(reference.prepare(queries, k)())
        for name, found in rankings.items():
            if name == Ours.name:
                check_exact(name, found, expected)
                note(f"  {name} has the scores of {reference.name}")
            else:
                note(f"  {name} finds {check_similar(name, found, expected):.0%} of {reference.name}'s hits")
    return {name: best * 1e6 / len(queries) for name, best in best_seconds(calls, rounds).items()}


def best_peer(cell: Mapping[str, float]) -> str:
    return min(cell.keys() - {Ours.name}, key=cell.__getitem__)


def speedups(timings: Timings) -> list[float]:
    """For each cell, the best peer's time over ours."""
    return [cell[best_peer(cell)] / cell[Ours.name] for cell in timings.values()]


def table(corpus: Corpus, timings: Timings) -> str:
    names = list(next(iter(timings.values())))
    rows = []
    for name in names:
        times = [cell[name] for cell in timings.values()]
        rows.append([name, *map(figure, [*times, statistics.geometric_mean(times)])])
    if Ours.name in names and len(names) > 1:
        ratios = speedups(timings)
        rows.append(["best peer / ours", *(f"{r:.2f}x" for r in [*ratios, statistics.geometric_mean(ratios)])])
    return markdown([f"{corpus.title}, µs a query", *timings, "geometric mean"], rows)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("corpus", nargs="?", type=corpus_name, default=PROSE, help="prose or zipf-N")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    parser.add_argument("--cells", nargs="+", choices=CELLS, default=list(CELLS))
    parser.add_argument("--queries", type=int, metavar="N", help="queries from the start of each log")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="report no figure from fewer than 5")
    parser.add_argument("--rebuild", action="store_true", help="build diskbm25's index again")
    parser.add_argument("--no-check", action="store_true", help="skip the check against bm25s, for profiling")
    options = parser.parse_args()
    corpus = Corpus(options.work, options.corpus)
    if options.rebuild:
        Ours.index_path(corpus, rebuild=True)
    engines = [ENGINES[name] for name in options.engines]
    timings = measure(corpus, engines, options.cells, options.queries, options.rounds, not options.no_check)
    print(table(corpus, timings))


if __name__ == "__main__":
    main()
