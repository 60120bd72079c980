"""Times `cite prepare` and recall on a library of synthetic abstracts.

Times are CPU times on one thread, which is all that either uses, so other work on the machine hardly moves them.
"""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads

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
        subprocess.run([sys.executable, "-m", "diskbm25", "cite", "prepare", path, "--rebuild"], check=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        rows += [("prepare, seconds", used.ru_utime + used.ru_stime), ("prepare, peak MB", used.ru_maxrss / 1024)]
    rows.append(("vectors on disk, MB", megabytes(path / "citations")))
    with Index.open(path, readonly=True) as index:
        for name, recall in _RECALLS.items():
            matcher = Matcher(index, recall=recall, rerank=next(iter(recall)))
            started = time.process_time()
            for paragraph in texts(_PARAGRAPHS, _PARAGRAPH_TERMS, 1):
                assert len(matcher.match(paragraph).papers) == 3
            rows.append((f"{name} recall, ms a paragraph", 1000 * (time.process_time() - started) / _PARAGRAPHS))
    print(markdown([f"{given.papers:,} papers", ""], [(name, figure(value)) for name, value in rows]))


if __name__ == "__main__":
    main()
