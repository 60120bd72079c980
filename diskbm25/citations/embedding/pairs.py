"""Texts and their candidates as pairs to score, with nothing computed twice."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ... import InvalidArgument

Floats = NDArray[np.float32]
Encode = Callable[[Sequence[str]], Floats]

BLOCK = 512  # papers' vectors, or pairs of vectors, held at once


class Pairs:
    """Pair i is `texts[text_of[i]]` and `papers[paper_of[i]]`; both lists are free of repeats."""

    def __init__(self, texts: Sequence[str], candidates: Sequence[Sequence[str]]) -> None:
        if isinstance(texts, str) or len(texts) != len(candidates) or any(isinstance(row, str) for row in candidates):
            raise InvalidArgument("give a list of texts and, for each of them, a list of candidates")
        self.texts, self.text_of = _numbered(text for text, row in zip(texts, candidates, strict=True) for _ in row)
        self.papers, self.paper_of = _numbered(paper for row in candidates for paper in row)
        self._bounds = np.cumsum([0, *map(len, candidates)])

    def __len__(self) -> int:
        return len(self.text_of)

    def score_apart(
        self, encode_texts: Encode, encode_papers: Encode, compare: Callable[[Floats, Floats], Floats]
    ) -> list[Floats]:
        """Compares vectors row by row. Papers pass through in blocks, so that a library is never held whole."""
        scores = np.empty(len(self), np.float32)
        if len(self):
            text_vectors = encode_texts(self.texts)
            by_paper = np.argsort(self.paper_of)
            firsts = range(0, len(self.papers), BLOCK)
            blocks = np.split(by_paper, np.searchsorted(self.paper_of[by_paper], firsts[1:]))
            for first, block in zip(firsts, blocks, strict=True):
                paper_vectors = encode_papers(self.papers[first : first + BLOCK])
                for some in np.split(block, range(BLOCK, len(block), BLOCK)):
                    scores[some] = compare(text_vectors[self.text_of[some]], paper_vectors[self.paper_of[some] - first])
        return self._by_text(scores)

    def score_together(self, judge: Callable[[list[tuple[str, str]]], Floats]) -> list[Floats]:
        """Has each distinct pair of a text and a paper judged."""
        if not len(self):
            return self._by_text(np.empty(0, np.float32))
        distinct, places = np.unique(self.text_of * len(self.papers) + self.paper_of, return_inverse=True)
        numbers = zip(*np.divmod(distinct, len(self.papers)), strict=True)
        return self._by_text(judge([(self.texts[text], self.papers[paper]) for text, paper in numbers])[places])

    def _by_text(self, scores: Floats) -> list[Floats]:
        return [scores[start:end] for start, end in pairwise(self._bounds)]


def encodable(text: str) -> str:
    """Tokenizers refuse the lone surrogates that stray bytes in a command line or a JSON file become."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _numbered(texts: Iterable[str]) -> tuple[list[str], NDArray[np.int64]]:
    numbers: dict[str, int] = {}
    places = np.fromiter((numbers.setdefault(text, len(numbers)) for text in texts), np.int64)
    return [encodable(text) for text in numbers], places
