"""bm25s on its Numba backend, held in memory, a batch a call. It returns row numbers as ids."""

import itertools
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from tools.corpus import Corpus
from tools.engines.base import K1, B, Engine, Queries, Ranking


class Bm25s(Engine):
    name = label = "bm25s"

    def __init__(self, path: Path) -> None:
        import bm25s

        self.index = bm25s.BM25.load(path, backend="numba", show_progress=False)

    @staticmethod
    def build(corpus: Corpus, path: Path) -> None:
        import bm25s

        vocabulary: dict[str, int] = defaultdict(itertools.count().__next__)
        passages = [list(map(vocabulary.__getitem__, line.split())) for line in corpus.token_lines()]
        index = bm25s.BM25(k1=K1, b=B, csc_backend="scipy")
        index.index((passages, dict(vocabulary)), show_progress=False)
        index.save(path, show_progress=False)

    def prepare(self, queries: Queries, k: int, kind: str = "any") -> Callable[[], Any]:
        return partial(self.index.retrieve, list(queries), k=k, show_progress=False, n_threads=0)

    def rankings(self, answers: Any) -> list[Ranking]:
        # bm25s leaves out the factor k1 + 1, and pads each ranking to k with scores of 0.
        return [
            [(row, score * (K1 + 1)) for row, score in zip(rows, scores, strict=True) if score > 0]
            for rows, scores in zip(answers.documents.tolist(), answers.scores.tolist(), strict=True)
        ]
