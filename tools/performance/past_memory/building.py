"""diskbm25's index, as the command line builds it with default settings from gzipped JSON Lines."""

import json
from pathlib import Path
from typing import NamedTuple

from diskbm25 import Index
from tools.corpus import Corpus
from tools.live.command import Failed, diskbm25
from tools.table import figure, markdown
from tools.workspace import cached, megabytes


class Build(NamedTuple):
    path: Path
    passages: int
    seconds: float
    heap_mb: float


def built(corpus: Corpus) -> Build:
    """A build is made once, and its figures are kept beside it."""

    def build(folder: Path) -> None:
        source = corpus.gzipped()
        folder.mkdir()
        run = diskbm25("index", folder / "index", source)
        (folder / "run.json").write_text(json.dumps([run.seconds, run.heap_mb]))

    folder = cached(corpus.index_path("diskbm25-command"), build)
    with Index.open(folder / "index", readonly=True) as index:
        if len(index) != corpus.zipf_size:
            raise Failed(f"{len(index):,} of {corpus.zipf_size:,} passages were indexed")
    return Build(folder / "index", corpus.zipf_size, *json.loads((folder / "run.json").read_text()))


def table(small: Build, large: Build) -> str:
    def figures(build: Build) -> dict[str, float]:
        size = megabytes(build.path)
        return {
            "Time, s": build.seconds,
            "Time a passage, µs": build.seconds * 1e6 / build.passages,
            "Peak heap, MB": build.heap_mb,
            "Size, MB": size,
            "Size a passage, bytes": size * 1e6 / build.passages,
        }

    before, after = figures(small), figures(large)
    rows = [[name, figure(before[name]), figure(after[name]), f"{after[name] / before[name]:.2f}x"] for name in before]
    return markdown(["Building synthetic passages", f"{small.passages:,}", f"{large.passages:,}", "Ratio"], rows)
