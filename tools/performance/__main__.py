"""Reproduce the performance table and its chart.

Each row's figures are kept in the work folder, so rows can be measured separately and printed together.
Every ratio comes from one interleaved run. Run nothing else on the machine meanwhile.
The past-memory row runs only when it is named, since it first makes about 45 GB of files.
"""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tools.corpus import PROSE, ZIPF_3M
from tools.performance import (
    build,
    chart,
    churn,
    cold,
    collectors,
    documents,
    floor,
    phrases,
    results,
    search,
    size,
    startup,
    threads,
    words,
)
from tools.performance.past_memory import row as past_memory
from tools.workspace import make_parser, note, remove

Row = Callable[[Path], results.Report]

ROWS: dict[str, Row] = {
    "prose": partial(search.six_cells, PROSE),
    "zipf": partial(search.six_cells, ZIPF_3M),
    "prose-kinds": partial(search.other_kinds, PROSE),
    "zipf-kinds": partial(search.other_kinds, ZIPF_3M),
    "phrases": phrases.measure,
    "words": words.measure,
    "collectors": collectors.measure,
    "documents": documents.measure,
    "build": build.measure,
    "size": size.measure,
    "churn": churn.measure,
    "threads": threads.measure,
    "startup": startup.measure,
    "cold": cold.measure,
    "floor": floor.measure,
}
PAST_MEMORY = "past-memory"


def measure_alone(row: Row, work: Path) -> results.Report:
    """In a process of its own, so that no row inherits another's heap or mapped pages."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(row, work).result()


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument(
        "--only", nargs="*", choices=[*ROWS, PAST_MEMORY], default=list(ROWS), help="rows to measure; none just prints"
    )
    parser.add_argument("--rebuild", action="store_true", help="first discard all of diskbm25's indexes")
    parser.add_argument("--chart", type=Path, default=Path("docs/performance.svg"))
    parser.add_argument("--passages", type=int, default=past_memory.PASSAGES, help="the size of the past-memory corpus")
    parser.add_argument("--no-cgroup", action="store_true", help="past memory, evict the index before every query")
    options = parser.parse_args()
    rows = ROWS | {PAST_MEMORY: partial(past_memory.measure, passages=options.passages, cgroup=not options.no_cgroup)}
    if options.rebuild:
        for path in list(options.work.glob("indexes/[!.]*.diskbm25*")):
            remove(path)
    saved = options.work / "performance.json"
    for row in options.only:
        note(f"measuring {row}")
        results.save(saved, row, measure_alone(rows[row], options.work))

    measured = results.load(saved)
    reports = [measured[row] for row in rows if row in measured]
    every_result = [result for report in reports for result in report.results]
    print(results.table(every_result), *(report.detail for report in reports if report.detail), sep="\n\n")
    chart.draw(every_result, options.chart)
    if missing := [row for row in rows if row not in measured]:
        note(f"not measured yet: {' '.join(missing)}")


if __name__ == "__main__":
    main()
