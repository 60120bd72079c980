"""The six cells on prose as many small commits leave it, against the same index optimized."""

from pathlib import Path
from statistics import geometric_mean

from tools.cells import CELLS
from tools.live.churn import Cell, churned
from tools.live.sizes import Sizes
from tools.performance.results import Report, Result


def measure(work: Path) -> Report:
    sizes = Sizes.full(work)
    with churned(sizes) as (churn, copy):
        times = [Cell(sizes, log, k).beside_optimized(churn.path, copy) for log, k in CELLS.values()]
    live, optimized = (geometric_mean(cell[state] for cell in times) for state in ("live", "optimized"))
    title = f"Six cells after {churn.stats.commit:,} commits ({churn.stats.segments} segments), prose"
    return Report([Result(title, "µs", live, "optimized", optimized, own=True)])
