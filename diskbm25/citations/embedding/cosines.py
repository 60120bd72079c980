"""A bi-encoder: a text and a paper are encoded apart, and compared by cosine."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..folder import PathLike
from .cache import VectorCache
from .pairs import Floats, Pairs
from .prompts import Prompts


class Cosines(ABC):
    """Papers' vectors are kept in the folder `cache`, which models may share."""

    def __init__(self, prompts: Prompts, cache: PathLike | None) -> None:
        self._prompts = prompts
        self._cache = None if cache is None else VectorCache(cache, self._identity())

    def score(self, texts: Sequence[str], candidates: Sequence[Sequence[str]]) -> list[Floats]:
        """The cosine of each text with each of its candidates."""
        encode_texts = partial(self._encode, self._prompts.query)
        return Pairs(texts, candidates).score_apart(encode_texts, self._recall_or_encode, _dot_rows)

    @abstractmethod
    def _encode(self, prompt: str, texts: Sequence[str]) -> Floats:
        """A unit vector for each text, which is read after the prompt."""

    @abstractmethod
    def _identity(self) -> str:
        """A digest of what decides a vector. A name would not do: folders are retrained, and hub models revised."""

    def _recall_or_encode(self, papers: Sequence[str]) -> Floats:
        prompt = self._prompts.document
        if self._cache is None:
            return self._encode(prompt, papers)
        vectors = self._cache.get([prompt + paper for paper in papers])
        if missing := [paper for paper in papers if prompt + paper not in vectors]:
            made = dict(zip((prompt + paper for paper in missing), self._encode(prompt, missing), strict=True))
            self._cache.put(made)
            vectors |= made
        return np.stack([vectors[prompt + paper] for paper in papers])


def _dot_rows(left: Floats, right: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", left, right)
    return products
