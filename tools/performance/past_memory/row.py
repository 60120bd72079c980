"""Build a large synthetic corpus against a tenth of it, and search it beside tantivy and Lucene with little cache."""

from collections.abc import Mapping
from pathlib import Path
from statistics import mean, median, quantiles

from tools.agreement import check_similar
from tools.cells import QUERY_COUNTS
from tools.corpus import Corpus
from tools.engines import Lucene, Ours, Tantivy
from tools.performance.past_memory import building
from tools.performance.past_memory.peers import lucene_index, tantivy_index
from tools.performance.past_memory.searching import Answer, Indexes, Searcher, searchers
from tools.performance.results import Report, Result
from tools.queries import query_texts
from tools.table import figure, markdown
from tools.workspace import megabytes, note

PASSAGES = 30_000_000
WARM_UP_PASSAGES = 20_000
CACHE_SHARE = 0.2  # of the smallest of the three indexes

Answers = dict[str, list[Answer]]
"""One log's answers, by engine."""


def measure(work: Path, passages: int = PASSAGES, cgroup: bool = True) -> Report:
    corpus, tenth, small = (Corpus(work, f"zipf-{count}") for count in (passages, passages // 10, WARM_UP_PASSAGES))
    builds = building.built(tenth), building.built(corpus)
    indexes = {
        Ours.name: Indexes(builds[1].path, building.built(small).path),
        Tantivy.name: Indexes(tantivy_index(corpus), tantivy_index(small)),
        Lucene.name: Indexes(lucene_index(corpus), lucene_index(small)),
    }
    sizes = {name: megabytes(paths.large) for name, paths in indexes.items()}
    cache_mb = CACHE_SHARE * min(sizes.values())
    logs = {log: query_texts(corpus, log, QUERY_COUNTS[log]) for log in ("web", "questions")}
    others = query_texts(corpus, "questions")[QUERY_COUNTS["questions"] :]
    with searchers(indexes, int(cache_mb * 1e6) if cgroup else None) as engines:
        for name, engine in engines.items():
            note(f"warming up {name}")
            engine.warm_up(others)
        cgroups = {name: engine.cgroup for name, engine in engines.items() if engine.cgroup}
        if cgroups:
            note("filling the caches")
            ask(engines, others)
        answers = {log: ask(engines, texts) for log, texts in logs.items()}
        held = {name: each.cached_bytes() / 1e6 for name, each in cgroups.items()}
    for log, by_engine in answers.items():
        check(log, by_engine)
    way = f"{figure(cache_mb)} MB of cache by a memory cgroup" if held else "evicted before every query"
    tables = building.table(*builds), table(f"{corpus.title}, {way}", answers, sizes, held)
    return Report(results(f"Past memory ({'cgroup' if held else 'evicted'})", answers), "\n\n".join(tables))


def ask(engines: Mapping[str, Searcher], texts: list[str]) -> Answers:
    turns = [{name: engine.fetch(text) for name, engine in engines.items()} for text in texts]
    return {name: [turn[name] for turn in turns] for name in engines}


def check(log: str, answers: Answers) -> None:
    rankings = {name: [[(int(row), 0.0) for row in each.ids] for each in given] for name, given in answers.items()}
    for name, given in answers.items():
        if not any(answer.bytes_read for answer in given):
            raise RuntimeError(f"{name} read nothing: put the work folder on a disk, not in memory")
        if name != Ours.name:
            overlap = check_similar(f"{name}, {log}", rankings[name], rankings[Ours.name])
            note(f"{log}: {name} finds {overlap:.0%} of {Ours.name}'s hits")


def median_ms(answers: list[Answer]) -> float:
    return 1e3 * median(answer.seconds for answer in answers)


def p99_ms(answers: list[Answer]) -> float:
    return 1e3 * quantiles((answer.seconds for answer in answers), n=100)[-1]


def mean_kb(answers: list[Answer]) -> float:
    return mean(answer.bytes_read for answer in answers) / 1e3


def results(title: str, answers: Mapping[str, Answers]) -> list[Result]:
    return [
        Result(f"{title}, {log}: {name}", unit, cost(by_engine[Ours.name]), peer, cost(by_engine[peer]))
        for log, by_engine in answers.items()
        for name, unit, cost in (("median time", "ms", median_ms), ("read a query", "kB", mean_kb))
        for peer in (Tantivy.name, Lucene.name)
    ]


def table(title: str, answers: Mapping[str, Answers], sizes: Mapping[str, float], held: Mapping[str, float]) -> str:
    rows = [["Index, MB", *map(figure, sizes.values())]]
    if held:
        rows.append(["Cache at the end, MB", *map(figure, held.values())])
    for log, by_engine in answers.items():
        for name, cost in ("median, ms", median_ms), ("p99, ms", p99_ms), ("read a query, kB", mean_kb):
            rows.append([f"{log}: {name}", *(figure(cost(given)) for given in by_engine.values())])
    return markdown([title, *sizes], rows)
