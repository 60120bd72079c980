"""The six cells, each against its fastest peer, and their geometric mean."""

from pathlib import Path
from statistics import geometric_mean

from tools import cells
from tools.corpus import PROSE, ZIPF_5M, Corpus
from tools.engines import ENGINES, Ours
from tools.performance.results import Report, Result


def on_prose(work: Path) -> Report:
    return _measure(Corpus(work, PROSE), "prose")


def on_zipf(work: Path) -> Report:
    return _measure(Corpus(work, ZIPF_5M), "synthetic zipf 5M")


def _measure(corpus: Corpus, label: str) -> Report:
    timings = cells.measure(corpus, cells.open_engines(corpus, ENGINES.values()))
    results = []
    for name, cell in timings.items():
        peer = cells.best_peer(cell)
        results.append(Result(f"{name}, {label}", "µs", cell[Ours.name], peer, cell[peer]))
    ours = geometric_mean(cell[Ours.name] for cell in timings.values())
    theirs = ours * geometric_mean(cells.speedups(timings))
    results.append(Result(f"Geometric mean, {label}", "µs", ours, "best peers", theirs))
    return Report(results, cells.table(corpus, timings))
