"""Times `cite prepare` and recall on a library of synthetic abstracts."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

# Before NumPy loads, so that recall has one core.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from diskbm25 import Index
from diskbm25.citations import Matcher

from ..table import figure, markdown
from ..workspace import cached, make_parser, megabytes

_VOCABULARY, _TOPICS = 300_000, 1000
_ABSTRACT_TERMS, _PARAGRAPH_TERMS = 110, 50  # an abstract of 170 words keeps about 110 without its stop words
_PARAGRAPHS = 100
_RECALLS = {"bm25": {"bm25": 50}, "sif": {"sif": 50}, "classic": {"sif": 3, "bm25-vectors": 3}}


def texts(count: int, terms: int, seed: int) -> Iterator[str]:
    """Zipf's law, with a third of each text's words shifted to those of its topic."""
    generator = np.random.default_rng(seed)
    shares = np.cumsum(1 / (np.arange(_VOCABULARY) + 10))
    for _ in range(count):
        ranks = np.searchsorted(shares, generator.random(terms) * shares[-1])
        ranks[::3] += generator.integers(_TOPICS) * 97
        yield " ".join(f"w{rank}" for rank in ranks.tolist())


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--papers", type=int, default=200_000)
    parser.add_argument("--recall-only", action="store_true", help="keep the vectors of an earlier run")
    given = parser.parse_args()

    def build(path: Path) -> None:
        with Index.create(path) as index:
            index.add({"id": id, "text": text} for id, text in enumerate(texts(given.papers, _ABSTRACT_TERMS, 0)))

    path = cached(given.work / f"abstracts-{given.papers}.idx", build)
    rows = []
    if not given.recall_only:
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "diskbm25", "cite", "prepare", path, "--rebuild"], check=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        rows += [
            ("prepare, minutes", (time.perf_counter() - started) / 60),
            ("prepare, CPU minutes", (used.ru_utime + used.ru_stime) / 60),
            ("prepare, peak resident MB", used.ru_maxrss / 1024),
        ]
    rows.append(("vectors on disk, MB", megabytes(path / "citations")))
    print(markdown([f"{given.papers:,} papers", ""], [(name, figure(value)) for name, value in rows]), end="\n\n")
    with Index.open(path, readonly=True) as index:
        times = [[name, *map(figure, milliseconds(index, recall))] for name, recall in _RECALLS.items()]
    print(markdown(["Recall, ms a paragraph", "No markers", "Three markers", "Three, in a batch"], times))


def milliseconds(index: Index, recall: dict[str, int]) -> Iterator[float]:
    """Means, once the vectors are in the page cache. The candidates are ranked too, by the first signal."""
    matcher = Matcher(index, recall=recall, rerank=next(iter(recall)))
    plain, clauses = list(texts(_PARAGRAPHS, _PARAGRAPH_TERMS, 1)), texts(3 * _PARAGRAPHS, _PARAGRAPH_TERMS // 3, 2)
    marked = ["{} [1], {} [2] and {} [3].".format(*islice(clauses, 3)) for _ in plain]
    matcher.match(marked[0])  # which also imports SciPy
    for matches in map(matcher.match, plain), map(matcher.match, marked), matcher.match_many(marked):
        started = time.perf_counter()
        assert [len(match.papers) for match in matches] == [3] * _PARAGRAPHS
        yield 1000 * (time.perf_counter() - started) / _PARAGRAPHS


if __name__ == "__main__":
    main()
