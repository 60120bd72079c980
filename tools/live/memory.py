"""Building and searching in a heap that does not grow with the corpus."""

import json
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path
from random import Random

from tools.corpus import Corpus
from tools.live.command import Failed, Run, build, diskbm25, passages_in
from tools.live.results import Result, compared
from tools.live.sizes import Sizes
from tools.queries import LOGS, query_texts
from tools.table import figure
from tools.workspace import cached, note

BUILD_LIMIT_MB, SEARCH_LIMIT_MB = 768, 128
QUERIES_A_LOG = 3
SCRIPT_DOCUMENTS = 10_000


def default_index(corpus: Corpus) -> Path:
    """As the command line builds it. `within_limits` leaves the large one for later rows."""
    return cached(corpus.index_path("live"), partial(build, corpus=corpus))


def search(path: Path, query: str) -> Run:
    run = diskbm25("search", path, "-k", "1000", "--json", "--", query, limit_mb=SEARCH_LIMIT_MB)
    if not json.loads(run.output)["hits"]:
        raise Failed(f"{query!r} has no hits")
    return run


def within_limits(sizes: Sizes) -> list[Result]:
    corpus, runs = sizes.large, []
    building = Result(f"Build {corpus.title}, limited to {BUILD_LIMIT_MB} MB", "failed")
    searching = Result(f"Search it, limited to {SEARCH_LIMIT_MB} MB", "failed")
    try:
        path = cached(
            corpus.index_path("live"), lambda path: runs.append(build(path, corpus, limit_mb=BUILD_LIMIT_MB)), True
        )
        found = f"{figure(runs[0].seconds)} s, peak heap {figure(runs[0].heap_mb)} MB"
        building = building._replace(found=found)
        queries = [query for log in LOGS for query in query_texts(corpus, log, QUERIES_A_LOG)]
        peak = max(search(path, query).heap_mb for query in queries)
        searching = searching._replace(found=f"peak heap {figure(peak)} MB")
    except Failed as failure:
        note(str(failure))
    return [building, searching]


def growth(sizes: Sizes) -> list[Result]:
    def run(corpus: Corpus) -> Run:
        with sizes.scratch() as scratch:
            return build(scratch / "index", corpus, "--memory-mb", "32")

    # The large build runs once, between two small ones whose better figures it is held to.
    before, large, after = run(sizes.medium), run(sizes.large), run(sizes.medium)
    start_up = min(diskbm25("--version").seconds for _ in range(3))
    large_time = 1e6 * (large.seconds - start_up) / passages_in(sizes.large)
    medium_time = 1e6 * (min(before.seconds, after.seconds) - start_up) / passages_in(sizes.medium)
    label = f"{passages_in(sizes.large):,} passages / {passages_in(sizes.medium):,}, `memory_mb=32`"
    return [
        compared(f"Peak heap, {label}", large.heap_mb, min(before.heap_mb, after.heap_mb), "MB"),
        compared("Time a passage, the same", large_time, medium_time, "µs"),
    ]


def scripts(sizes: Sizes) -> list[Result]:
    """Han text gives two terms a character, and no spaces to cut at."""
    weights = list(accumulate(1 / rank for rank in range(1, 3501)))

    def peak(spell: Callable[[int], str], comma: str) -> float:
        rng, units = Random(0), [spell(rank) for rank in range(len(weights))]
        with sizes.scratch() as scratch:
            with (scratch / "corpus.jsonl").open("w", encoding="utf-8") as file:
                for id in range(SCRIPT_DOCUMENTS):
                    text = comma.join("".join(rng.choices(units, cum_weights=weights, k=10)) for _ in range(50))
                    print(json.dumps({"id": id, "text": text}, ensure_ascii=False), file=file)
            return diskbm25("index", scratch / "index", scratch / "corpus.jsonl", "--memory-mb", "32").heap_mb

    han, ascii = peak(lambda rank: chr(0x4E00 + rank), "\N{FULLWIDTH COMMA}"), peak(lambda rank: f" w{rank}", ",")
    return [compared("Peak heap, Han / ASCII, `memory_mb=32`", han, ascii, "MB")]
