"""Sentence vectors: weighted averages of word vectors."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from .. import Reader
from .words import Matrix, Words

WEIGHTINGS = "idf", "sif", "bm25-vectors"
SIF_A = 1e-3


class Averager:
    """The library's statistics are frozen in it, so that papers added later can be compared with the first ones."""

    def __init__(self, words: Words, statistics: dict[str, Matrix]) -> None:
        self.words, self._statistics = words, statistics
        self._rows = {term: row for row, term in enumerate(words.terms)}
        self.dimensions: int = words.vectors.shape[1]

    @classmethod
    def fit(cls, words: Words, index: Reader, library: Iterable[Sequence[str]]) -> "Averager":
        """`library` is a stream of each paper's terms."""
        stats = index.stats()
        containing = np.array([index.document_frequency(term) for term in words.terms])
        probability = np.array([index.collection_frequency(term) for term in words.terms]) / stats.total_length
        statistics = {
            "idf": np.log((stats.documents + 1) / (containing + 0.5)),
            "sif": SIF_A / (SIF_A + probability),
            "bm25": np.array([index.settings.k1, index.settings.b, stats.average_length]),
            "component": np.zeros(words.vectors.shape[1]),
        }
        averager = cls(words, statistics)
        # The first singular vector of the sentences is the first eigenvector of this sum, which needs no more memory
        # for a larger library. As in Arora, Liang and Ma's own code, the sentences are not centred.
        gram = np.zeros((averager.dimensions, averager.dimensions))
        for terms in library:
            vector = averager._averages(terms)[WEIGHTINGS.index("sif")]
            gram += np.outer(vector, vector)
        statistics["component"] = np.linalg.eigh(gram)[1][:, -1]
        return averager

    def embed(self, terms: Sequence[str]) -> Matrix:
        """A row for each of `WEIGHTINGS`, of length 1, or 0 if no term has a vector."""
        vectors, component = self._averages(terms), self._statistics["component"]
        sif = vectors[WEIGHTINGS.index("sif")]
        sif -= (sif @ component) * component
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)

    def _averages(self, terms: Sequence[str]) -> Matrix:
        counts = Counter(row for row in map(self._rows.get, terms) if row is not None)
        rows, frequency = np.fromiter(counts, np.intp), np.fromiter(counts.values(), np.float64)
        k1, b, average_length = self._statistics["bm25"]
        idf, sif = self._statistics["idf"][rows], self._statistics["sif"][rows]
        saturated = frequency * (k1 + 1) / (frequency + k1 * (1 - b + b * len(terms) / average_length))
        weights = np.array([idf * frequency, sif * frequency, idf * saturated])
        return np.asarray(weights @ self.words.vectors[rows] / max(1, counts.total()))

    def save(self, folder: Path) -> None:
        (folder / "terms.json").write_text(json.dumps(self.words.terms))
        np.save(folder / "words.npy", self.words.vectors)
        np.savez(folder / "statistics.npz", **self._statistics)  # type: ignore[arg-type, unused-ignore]

    @classmethod
    def load(cls, folder: Path) -> "Averager":
        vectors = np.asarray(np.load(folder / "words.npy", mmap_mode="r"))
        with np.load(folder / "statistics.npz") as statistics:
            return cls(Words(json.loads((folder / "terms.json").read_text()), vectors), dict(statistics))
