"""Time the six cells under this checkout and another, and print each cell's ratio.

Each runs in a process of its own, and builds its own index of the corpus. Their hits must agree. They then take
turns on one core, and each keeps its best pass. The other checkout's kernel must be compiled.
"""

import os
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from tools.agreement import check_exact
from tools.cells import CELLS, QUERY_COUNTS
from tools.checkout import HERE, Remote
from tools.corpus import PROSE, Corpus, corpus_name
from tools.engines.base import Queries, Ranking
from tools.engines.ours import Ours
from tools.queries import query_tokens
from tools.table import figure, markdown
from tools.timing import interleave, seconds
from tools.workspace import make_parser, note

ROUNDS = 25
_SEARCHER = "tools.performance.paired:Searcher"


class Searcher:
    """One checkout's side of the comparison."""

    def build(self, corpus: Corpus, path: Path) -> None:
        Ours.build(corpus, path)
        self._engine = Ours(path)
        if hasattr(os, "sched_setaffinity"):  # Two cores of a shared machine are seldom equally fast.
            os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])

    def prepare(self, queries: Queries, k: int) -> list[Ranking]:
        self._pass = self._engine.prepare(queries, k)
        return self._engine.rankings(self._pass())

    def time(self) -> float:
        return seconds(self._pass)


def time_cell(sides: list[Remote], queries: Queries, k: int, rounds: int) -> list[float]:
    """Each side's microseconds a query."""
    ours, theirs = (side.call("prepare", queries, k) for side in sides)
    check_exact("this checkout", ours, theirs)
    samples = interleave({side: partial(side.call, "time") for side in sides}, rounds)
    return [min(samples[side]) * 1e6 / len(queries) for side in sides]


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("other", type=Path, metavar="CHECKOUT")
    parser.add_argument("--corpus", type=corpus_name, default=PROSE, help="prose or zipf-N")
    parser.add_argument("--cells", nargs="+", choices=CELLS, default=list(CELLS))
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    options = parser.parse_args()
    corpus, timings = Corpus(options.work, options.corpus), {}
    corpus.jsonl()
    with (
        tempfile.TemporaryDirectory(dir=options.work) as scratch,
        closing(Remote(HERE, _SEARCHER)) as this,
        closing(Remote(options.other, _SEARCHER)) as other,
    ):
        for name, side in ("this", this), ("other", other):
            note(f"building {name} checkout's index")
            side.call("build", corpus, Path(scratch, name))
        for cell in options.cells:
            log, k = CELLS[cell]
            note(f"timing {cell}")
            timings[cell] = time_cell([this, other], query_tokens(corpus, log, QUERY_COUNTS[log]), k, options.rounds)
    timings["geometric mean"] = list(map(geometric_mean, zip(*timings.values(), strict=True)))
    rows = [[cell, figure(ours), figure(theirs), f"{ours / theirs:.3f}x"] for cell, (ours, theirs) in timings.items()]
    print(markdown([f"{corpus.title}, µs a query", "This checkout", str(options.other), "This / other"], rows))


if __name__ == "__main__":
    main()
