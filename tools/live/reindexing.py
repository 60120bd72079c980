"""Reindexing, against a fresh build with the same settings."""

from tools.live.command import Failed, Run, build, diskbm25
from tools.live.results import Result, compared
from tools.live.sizes import Sizes
from tools.workspace import remove

ROUNDS = 3


def measure(sizes: Sizes) -> list[Result]:
    corpus = sizes.prose
    builds: list[Run] = []
    reindexes: list[Run] = []
    with sizes.scratch() as scratch:
        path = scratch / "index"
        for _ in range(ROUNDS):
            builds.append(build(path, corpus))
            before = diskbm25("search", path, "water", "-k", "100", "--json").output
            reindexes.append(diskbm25("reindex", path))
            if diskbm25("search", path, "water", "-k", "100", "--json").output != before:
                raise Failed("reindexing with the same settings changed the hits")
            remove(path)
    times = [min(run.seconds for run in runs) for runs in (reindexes, builds)]
    heaps = [max(run.heap_mb for run in runs) for runs in (reindexes, builds)]
    return [
        compared(f"`reindex` {corpus.title} / a fresh build", times[0], times[1], "s"),
        compared("Peak heap, the same", heaps[0], heaps[1], "MB"),
    ]
