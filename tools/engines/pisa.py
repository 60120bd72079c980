"""PISA, unquantised, called below its pandas layer, with whichever algorithm a short trial finds fastest."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tools.corpus import Corpus
from tools.engines.base import K1, B, Engine, Queries, Ranking
from tools.timing import best_seconds
from tools.workspace import note

ALGORITHMS = ("maxscore", "block_max_wand", "block_max_maxscore")
TRIAL_TOKENS = 300  # a trial takes about this many, so more of the queries where they are short


class Pisa(Engine):
    name = "PISA"
    label = "pisa"

    def __init__(self, path: Path) -> None:
        self.context = _open(path).bm25(k1=K1, b=B, query_weighted=True)._ctxt

    @staticmethod
    def build(corpus: Corpus, path: Path) -> None:
        index = _open(path)
        with _output_to_stderr():
            index.index({"docno": str(row), "text": line} for row, line in enumerate(corpus.token_lines()))
            index.bm25(k1=K1, b=B)  # compresses the lists and writes their bounds

    def prepare(self, queries: Queries, k: int, kind: str = "any") -> Callable[[], Any]:
        sample = queries[:: max(1, round(sum(map(len, queries)) / TRIAL_TOKENS))]
        trial = best_seconds({name: self._call(sample, k, name) for name in ALGORITHMS}, rounds=2, lasting=0)
        fastest = min(trial, key=trial.__getitem__)
        note(f"  PISA uses {fastest}")
        return self._call(queries, k, fastest)

    def rankings(self, answers: Any) -> list[Ranking]:
        count, query_numbers, ids, scores = answers
        rankings: list[Ranking] = [[] for _ in range(count)]
        for number, row, score in zip(query_numbers.tolist(), ids, scores.tolist(), strict=True):
            rankings[number].append((int(row), score))
        return rankings

    def _call(self, queries: Queries, k: int, algorithm: str) -> Callable[[], Any]:
        import numpy as np
        from pyterrier_pisa import _pisathon

        weighted = [
            (number, {token: float(count) for token, count in Counter(tokens).items()})
            for number, tokens in enumerate(queries)
        ]

        def call() -> Any:
            types: list[Any] = [np.int32, object, np.int32, np.float32]
            numbers, ids, ranks, scores = (np.empty(len(queries) * k, dtype) for dtype in types)
            size = _pisathon.retrieve(
                self.context,
                algorithm,
                weighted,
                k=k,
                threads=1,
                query_weighted=1,
                pretokenised=True,
                result_qidxs=numbers,
                result_docnos=ids,
                result_ranks=ranks,
                result_scores=scores,
            )
            return len(queries), numbers[:size], ids[:size], scores[:size]

        return call


def _open(path: Path) -> Any:
    import pyterrier_pisa

    return pyterrier_pisa.PisaIndex(str(path), text_field="text", stemmer="none", stops="none")


@contextmanager
def _output_to_stderr() -> Iterator[None]:
    """PISA's C++ logs to standard output, which is kept for results."""
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)
