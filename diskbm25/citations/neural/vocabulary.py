"""The words that InferSent knows, and their first vectors."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Protocol

import numpy as np
import Stemmer
import torch

from ... import InvalidArgument

PADDING = 0  # a row of zeros; words are numbered from 1

_MAX_WORDS = 100_000
_MAX_TOKENS = 96  # known words read from a text: a title and most of an abstract
_RANDOM_DIMENSIONS = 128
_WORD = re.compile(r"\w+")


class WordVectors(Protocol):
    """Words, the commonest first, and their vectors. A dict will do, and so will gensim's KeyedVectors."""

    def __getitem__(self, word: str, /) -> Any: ...


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._numbers = {word: number for number, word in enumerate(words, start=1)}

    def numbers(self, text: str) -> list[int]:
        """Gives the numbers of a text's first known words, or one padding if it has none.

        A word is sought as spelt and then by its stem, since vectors made from an index have stems for keys.
        """
        stem = Stemmer.Stemmer("english", 0).stemWord
        found = (self._numbers.get(word) or self._numbers.get(stem(word)) for word in _words(text))
        return list(islice(filter(None, found), _MAX_TOKENS)) or [PADDING]


def from_vectors(vectors: WordVectors) -> tuple[Vocabulary, torch.Tensor]:
    keys: Any = getattr(vectors, "index_to_key", vectors)
    words = list(islice(keys, _MAX_WORDS))
    if not words:
        raise InvalidArgument("the word vectors are empty; give None to start from random ones")
    table = torch.from_numpy(np.array([vectors[word] for word in words], np.float32))
    # Word2Vec's vectors share a large mean, and their lengths differ from one training to the next.
    table -= table.mean(dim=0)
    return Vocabulary(words), _padded(table / table.std().clamp(min=1e-12))


def from_texts(texts: Iterable[str]) -> tuple[Vocabulary, torch.Tensor]:
    """The texts' own stems, with random vectors."""
    stem = Stemmer.Stemmer("english").stemWord
    counts = Counter(stem(word) for text in texts for word in _words(text))
    words = [word for word, _ in counts.most_common(_MAX_WORDS)]
    return Vocabulary(words), _padded(torch.randn(len(words), _RANDOM_DIMENSIONS))


def _padded(table: torch.Tensor) -> torch.Tensor:
    return torch.cat([table.new_zeros(1, table.shape[1]), table])


def _words(text: str) -> Iterator[str]:
    return (match[0].lower() for match in _WORD.finditer(text))
