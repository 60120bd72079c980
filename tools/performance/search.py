"""Each kind of query on the common tokens: plain ones against the fastest peer, and the rest against Lucene."""

from pathlib import Path
from statistics import geometric_mean

from tools import cells
from tools.corpus import PROSE, ZIPF_3M, Corpus
from tools.engines import ENGINES, Lucene, Ours, Tantivy
from tools.performance.results import Report, Result

LABELS = {PROSE: "prose", ZIPF_3M: "synthetic zipf 3M"}


def six_cells(corpus_name: str, work: Path) -> Report:
    corpus, label = Corpus(work, corpus_name), LABELS[corpus_name]
    timings = cells.measure(corpus, cells.open_engines(corpus, ENGINES.values()))
    results = [_against(cells.best_peer(cell), f"{name}, {label}", cell) for name, cell in timings.items()]
    ours = geometric_mean(cell[Ours.name] for cell in timings.values())
    theirs = ours * geometric_mean(cells.speedups(timings))
    results.append(Result(f"Geometric mean, {label}", "µs", ours, "best peers", theirs))
    return Report(results, cells.table(corpus, timings))


def other_kinds(corpus_name: str, work: Path) -> Report:
    corpus, timings = Corpus(work, corpus_name), {}
    engines = cells.open_engines(corpus, [Ours, Lucene, Tantivy])
    for kind in "all", "count", "phrase":
        timings |= cells.measure(corpus, engines, kind)
    results = [_against(Lucene.name, f"{name}, {LABELS[corpus_name]}", cell) for name, cell in timings.items()]
    return Report(results, cells.table(corpus, timings))


def _against(peer: str, measure: str, cell: dict[str, float]) -> Result:
    return Result(measure, "µs", cell[Ours.name], peer, cell[peer])
