"""Reproduce the performance table and its chart.

Each row's figures are kept in the work folder, so rows can be measured separately and printed together.
Every ratio comes from one interleaved run. Run nothing else on the machine meanwhile.
"""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tools.performance import build, chart, cold, documents, floor, results, search, size, startup, threads
from tools.workspace import make_parser, note, remove

ROWS: dict[str, Callable[[Path], results.Report]] = {
    "prose": search.on_prose,
    "zipf": search.on_zipf,
    "threads": threads.measure,
    "build": build.measure,
    "size": size.measure,
    "documents": documents.measure,
    "startup": startup.measure,
    "cold": cold.measure,
    "floor": floor.measure,
}


def measure_alone(row: str, work: Path) -> results.Report:
    """In a process of its own, so that no row inherits another's heap or mapped pages."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(ROWS[row], work).result()


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--only", nargs="*", choices=ROWS, default=list(ROWS), help="rows to measure; none just prints")
    parser.add_argument("--rebuild", action="store_true", help="first discard all of diskbm25's indexes")
    parser.add_argument("--chart", type=Path, default=Path("docs/performance.svg"))
    options = parser.parse_args()
    if options.rebuild:
        for path in list(options.work.glob("indexes/[!.]*.diskbm25*")):
            remove(path)
    saved = options.work / "performance.json"
    for row in options.only:
        note(f"measuring {row}")
        results.save(saved, row, measure_alone(row, options.work))

    measured = results.load(saved)
    reports = [measured[row] for row in ROWS if row in measured]
    every_result = [result for report in reports for result in report.results]
    print(results.table(every_result), *(report.detail for report in reports if report.detail), sep="\n\n")
    chart.draw(every_result, options.chart)
    if missing := [row for row in ROWS if row not in measured]:
        note(f"not measured yet: {' '.join(missing)}")


if __name__ == "__main__":
    main()
