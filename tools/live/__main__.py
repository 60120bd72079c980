"""Measure memory, commits, searching between merges, reindexing, crashes and opening.

Results are kept in live.json in the work folder, so rows can be run one at a time. docs/scale.md has the method.
"""

from tools.live import churn, durable, kills, memory, opening, reindexing, results
from tools.live.sizes import Sizes
from tools.workspace import make_parser, note

ROWS = {
    "limits": memory.within_limits,
    "growth": memory.growth,
    "scripts": memory.scripts,
    "durable": durable.measure,
    "churn": churn.measure,
    "reindex": reindexing.measure,
    "kills": kills.measure,
    "open": opening.measure,
}


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--only", nargs="*", choices=ROWS, default=list(ROWS), help="with none, just print the table")
    parser.add_argument("--small", action="store_true", help="try the rows on small corpora, in live-small.json")
    options = parser.parse_args()
    sizes = Sizes.trial(options.work) if options.small else Sizes.full(options.work)
    path = options.work / ("live-small.json" if options.small else "live.json")
    for row in options.only:
        note(f"measuring {row}")
        results.save(path, row, ROWS[row](sizes))
    saved = results.load(path)
    print(results.table(result for row in ROWS for result in saved.get(row, [])))


if __name__ == "__main__":
    main()
