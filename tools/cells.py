"""Time the six cells (three query logs, at k=10 and k=1000), or other kinds of query, in microseconds a query.

Every engine gets the same tokens, one thread, a warm cache and one segment, and returns ids and scores.
Their hits are first compared; with bm25s among them, diskbm25 must have its scores. Engines then take turns, and each
keeps its best round.
"""

import statistics
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from tools.agreement import check_counts, check_exact, check_similar
from tools.corpus import PROSE, Corpus, corpus_name
from tools.engines import ENGINES, Bm25s, Engine, Ours
from tools.engines.base import COUNT, KINDS, Queries
from tools.queries import LOGS, query_tokens
from tools.table import figure, markdown
from tools.timing import ROUNDS, interleave
from tools.workspace import make_parser, note

CELLS = {f"{log}@{k}": (log, k) for k in (10, 1000) for log in LOGS}
SHORT_CELLS = ("web@10", "questions@10")

# Enough queries for a steady figure, and few enough for a run of a minute or two.
QUERY_COUNTS = {"web": 301, "questions": 400, "paragraphs": 60}
LARGE_CORPUS_QUERY_COUNTS = {"web": 120, "questions": 80, "paragraphs": 16}
LARGE_CORPUS_BYTES = 500_000_000

Timings = dict[str, dict[str, float]]
"""Microseconds a query, by cell and then by engine."""


def open_engines(corpus: Corpus, engine_types: Iterable[type[Engine]]) -> list[Engine]:
    return [engine(engine.index_path(corpus)) for engine in engine_types]


def able(engines: Iterable[Engine], kind: str) -> list[Engine]:
    return [engine for engine in engines if (engine.can_count if kind == "count" else kind in engine.kinds)]


def measure(
    corpus: Corpus,
    engines: Sequence[Engine],
    kind: str = "any",
    cells: Collection[str] = (),
    query_count: int | None = None,
    rounds: int = ROUNDS,
    check: bool = True,
) -> Timings:
    """Time the engines that have this kind of query, in the kind's usual cells unless others are given."""
    engines = able(engines, kind)
    large = corpus.jsonl().stat().st_size > LARGE_CORPUS_BYTES
    counts = LARGE_CORPUS_QUERY_COUNTS if large else QUERY_COUNTS
    timings = {}
    for cell in cells or (CELLS if kind == "any" else SHORT_CELLS):
        log, k = CELLS[cell]
        title = cell if kind == "any" else f"{kind}, {log if kind == 'count' else cell}"
        queries = query_tokens(corpus, log, query_count or counts[log])
        note(f"{title}: {len(queries)} queries")
        matching, k = ("any", COUNT) if kind == "count" else (kind, k)
        calls = {engine: engine.prepare(queries, k, matching) for engine in engines}
        answers = {engine: call() for engine, call in calls.items()}  # This is also the warm-up.
        if check and len(engines) > 1:
            if k != COUNT:
                compare_hits(answers)
            if kind != "any":
                compare_counts(engines, queries, matching)
        samples = interleave({engine.name: partial(engine.seconds, call) for engine, call in calls.items()}, rounds)
        timings[title] = {name: min(times) * 1e6 / len(queries) for name, times in samples.items()}
    return timings


def compare_counts(engines: Sequence[Engine], queries: Queries, kind: str) -> None:
    expected, *others = (engine.matches(queries, kind) for engine in engines)
    for engine, counts in zip(engines[1:], others, strict=True):
        check_counts(f"{engine.name} against {engines[0].name}", counts, expected)
    note(f"  each engine has the same {sum(expected):,} matches")


def compare_hits(answers: Mapping[Engine, Any]) -> None:
    """Hold each engine's answers to those of bm25s, which alone has our formula, or else to the first engine's."""
    reference = next((engine for engine in answers if isinstance(engine, Bm25s)), next(iter(answers)))
    others = [engine for engine in answers if engine is not reference]
    expected = reference.rankings(answers[reference])
    for engine in others:
        label, found = f"{engine.name} against {reference.name}", engine.rankings(answers[engine])
        check_counts(label, list(map(len, found)), list(map(len, expected)))
        if isinstance(engine, Ours) and isinstance(reference, Bm25s):
            check_exact(label, found, expected)
            note(f"  {label}: the same scores")
        else:
            note(f"  {label}: as many hits, {check_similar(label, found, expected):.0%} of them the same")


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
    parser.add_argument("--cells", nargs="+", choices=CELLS, default=[], help="default: six for any, two for the rest")
    parser.add_argument("--kinds", nargs="+", choices=[*KINDS, "count"], default=["any"])
    parser.add_argument("--queries", type=int, metavar="N", help="queries from the start of each log")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="report no figure from fewer than 5")
    parser.add_argument("--rebuild", action="store_true", help="build diskbm25's index again")
    parser.add_argument("--no-check", action="store_true", help="skip the comparison of hits, for profiling")
    options = parser.parse_args()
    corpus = Corpus(options.work, options.corpus)
    if options.rebuild:
        Ours.index_path(corpus, rebuild=True)
    engines = open_engines(corpus, (ENGINES[name] for name in options.engines))
    for kind in options.kinds:
        if able(engines, kind):
            timings = measure(
                corpus, engines, kind, options.cells, options.queries, options.rounds, not options.no_check
            )
            print(table(corpus, timings), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
