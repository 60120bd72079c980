"""Searching an index as many small commits leave it, beside the same index optimized."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from random import Random
from typing import Any

from diskbm25 import Index, Tokens
from tools.cells import CELLS, QUERY_COUNTS
from tools.engines import Ours
from tools.live.results import Result, compared
from tools.live.sizes import Sizes
from tools.queries import query_tokens
from tools.timing import ROUNDS, interleave, seconds
from tools.workspace import note

SHARE = 10  # one document in so many is replaced, and another deleted


def batches(rows: Sequence[int], count: int) -> Iterator[Sequence[int]]:
    return (rows[len(rows) * number // count : len(rows) * (number + 1) // count] for number in range(count))


class Churn:
    """Adds the corpus in batches, then replaces and deletes random passages in batches of the same size."""

    def __init__(self, path: Path, sizes: Sizes) -> None:
        self.path, self.lines, self.rng = path, list(sizes.prose.token_lines()), Random(0)
        rows = range(len(self.lines))
        self.untouched = self.rng.sample(rows, len(rows))
        replaced, deleted = self.draw(len(rows) // SHARE), self.draw(len(rows) // SHARE)
        with Index.create(path, store=False) as index:
            for batch in batches(rows, sizes.batches):
                index.add(self.document(row, self.lines[row]) for row in batch)
            for batch in batches(replaced, sizes.batches // SHARE):
                index.add(self.document(row, self.rng.choice(self.lines)) for row in batch)
            for batch in batches(deleted, sizes.batches // SHARE):
                index.delete(batch)
            self.stats = index.stats()

    def draw(self, count: int) -> list[int]:
        return [self.untouched.pop() for _ in range(count)]

    def document(self, row: int, line: str) -> dict[str, Any]:
        return {"id": row, "text": Tokens(line.split())}

    def small_commit(self) -> None:
        """Replaces five and deletes five, which changes the large segments' tombstones."""
        with Index.open(self.path) as index, index.writer() as writer:
            writer.add(self.document(row, self.rng.choice(self.lines)) for row in self.draw(5))
            writer.delete(self.draw(5))


class Cell:
    """Times passes over one log at one k, in microseconds a query."""

    def __init__(self, sizes: Sizes, log: str, k: int) -> None:
        self.queries, self.k = query_tokens(sizes.prose, log, QUERY_COUNTS[log]), k

    def time(self, call: Callable[[], object]) -> float:
        return 1e6 * seconds(call) / len(self.queries)

    def beside_optimized(self, path: Path, optimized: Path) -> dict[str, float]:
        engines = Ours(path), Ours(optimized)
        with closing(engines[0].index), closing(engines[1].index):
            live, merged = (engine.prepare(self.queries, self.k) for engine in engines)
            first = self.time(live)
            if live() != merged():
                raise RuntimeError("the hits differ from the optimized index's")
            times = interleave({"live": lambda: self.time(live), "optimized": lambda: self.time(merged)})
        return {"first": first, **{name: min(taken) for name, taken in times.items()}}

    def after_commits(self, churn: Churn) -> tuple[float, float]:
        """The medians of the pass straight after a commit, and of the next one."""
        engine, passes = Ours(churn.path), []
        with engine.index:
            search = engine.prepare(self.queries, self.k)
            search()
            for _ in range(ROUNDS):
                churn.small_commit()
                passes.append((self.time(search), self.time(search)))
        after, warm = map(statistics.median, zip(*passes, strict=True))
        return after, warm


@contextmanager
def churned(sizes: Sizes) -> Iterator[tuple[Churn, Path]]:
    """The index after its churn, and the path of an optimized copy."""
    with sizes.scratch() as scratch:
        churn = Churn(scratch / "live", sizes)
        with Index.open(churn.path) as index:
            index.backup(scratch / "optimized")
        with Index.open(scratch / "optimized") as index:
            index.optimize()
        yield churn, scratch / "optimized"


def measure(sizes: Sizes) -> list[Result]:
    cells = {name: Cell(sizes, log, k) for name, (log, k) in CELLS.items()}
    with churned(sizes) as (churn, copy):
        times = {name: cell.beside_optimized(churn.path, copy) for name, cell in cells.items()}
        commits = {name: cell.after_commits(churn) for name, cell in cells.items()}
    for name in cells:
        figures = {**times[name], "after a commit": commits[name][0], "next": commits[name][1]}
        note(f"{name}, µs a query: " + ", ".join(f"{label} {time:,.0f}" for label, time in figures.items()))

    first, live, optimized = (
        statistics.geometric_mean(cell[kind] for cell in times.values()) for kind in ("first", "live", "optimized")
    )
    worst = max(commits, key=lambda name: commits[name][0] / commits[name][1])
    state = f"{churn.stats.commit:,} commits ({churn.stats.segments} segments)"
    return [
        compared(f"Six cells on {sizes.prose.title}, after {state} / optimized", live, optimized, "µs"),
        compared(f"Pass after a small commit / warm, worst cell ({worst})", *commits[worst], "µs"),
        compared("First pass after opening / warm, six cells", first, live, "µs"),
    ]
