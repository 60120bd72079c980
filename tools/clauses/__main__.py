"""Measure typos, keystrokes, wide queries, and what positions cost plain ones. Each part prints one table."""

from tools.clauses import heap, speed, typos
from tools.workspace import make_parser

PARTS = {
    "typos": lambda _: typos.table(),
    "keystrokes": speed.keystrokes,
    "positions": speed.cost_of_positions,
    "heap": heap.table,
}


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    for name in options.only:
        print(PARTS[name](options.work), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
