"""A vector for each of an index's terms: trained on its papers, or read from a file."""

import heapq
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from .. import InvalidArgument, MissingExtra, Reader
from ..frontend.helpers import needs
from .folder import PathLike
from .papers import paper_texts

Matrix = NDArray[np.float32]

MOST_WORDS = 400_000
_SMALL_LIBRARY = 1000  # papers; in a larger one, a term that only one of them has gets no vector
_WORDS_TO_SEE = 10_000_000  # a small library is read several times, and a large one once
_MOST_EPOCHS = 100
_MOST_THREADS = 8  # about as many as the one that reads the papers can feed
_LAST_PYTHON_WITH_GENSIM = 3, 13  # pyproject.toml leaves gensim out of the extra after this.


class Words(NamedTuple):
    terms: list[str]
    vectors: Matrix


@contextmanager
def _needs_gensim() -> Iterator[None]:
    try:
        with needs("citations"):
            yield
    except MissingExtra as error:
        if sys.version_info[:2] <= _LAST_PYTHON_WITH_GENSIM:
            raise
        last = ".".join(map(str, _LAST_PYTHON_WITH_GENSIM))
        raise MissingExtra(
            f"making word vectors needs gensim, which has no wheel for this Python; prepare them under Python {last} "
            "or earlier with the 'citations' extra, and this one can then use them"
        ) from error.__cause__


def train_words(index: Reader, dimensions: int, seed: int | None, progress: bool) -> Words:
    """Skip-gram Word2Vec."""
    with _needs_gensim():
        from gensim.models import Word2Vec

    least = 1 if len(index) < _SMALL_LIBRARY else 2
    common = heapq.nlargest(MOST_WORDS, ((papers, term) for term, papers in index.terms() if papers >= least))
    if not common:
        raise InvalidArgument(f"{index.path} has no words to learn from; add papers first")
    length = index.stats().total_length
    epochs = max(1, min(_MOST_EPOCHS, round(_WORDS_TO_SEE / length)))
    # Threads race to update the vectors, so only with one does the seed decide the result.
    threads = min(os.cpu_count() or 1, _MOST_THREADS) if seed is None and length > _WORDS_TO_SEE else 1
    model = Word2Vec(vector_size=dimensions, sg=1, window=8, sample=1e-4, min_count=1, workers=threads, seed=seed or 0)
    model.build_vocab_from_freq({term: index.collection_frequency(term) for _, term in common})
    with tqdm(desc="Word2Vec", total=epochs * len(index), unit=" papers", disable=not progress) as bar:
        stream = _Stream(index, bar.update)
        model.train(stream, total_examples=len(index), epochs=epochs)
    if stream.failure is not None:
        raise stream.failure
    return Words(model.wv.index_to_key, model.wv.vectors)


class _Stream:
    """The papers' terms, once an epoch. gensim draws them on a thread, and would wait for ever if that raised."""

    def __init__(self, index: Reader, advance: Callable[[], object]) -> None:
        self._index, self._advance = index, advance
        self.failure: Exception | None = None

    def __iter__(self) -> Iterator[list[str]]:
        try:
            for _, text in paper_texts(self._index):
                yield self._index.analyze(text)
                self._advance()
        except Exception as error:
            self.failure = error


def read_words(index: Reader, path: PathLike) -> Words:
    """Word2Vec's or GloVe's format. Such files list common words first, so a term takes its first word's vector."""
    with _needs_gensim():
        from gensim.models import KeyedVectors
        from gensim.utils import open as open_compressed

    name = os.path.abspath(path)
    try:
        with open_compressed(name, "rb") as file:
            header = file.readline(100).split()
            no_header, count = len(header) != 2 or not header[0].isdigit(), MOST_WORDS
            file.seek(0)
            if no_header and not (count := sum(not line.isspace() for line in islice(file, MOST_WORDS))):
                raise ValueError("it is empty")
        found = KeyedVectors.load_word2vec_format(
            name,
            binary=".bin" in os.path.basename(name).lower(),
            no_header=no_header,
            limit=count,  # Otherwise gensim would take blank lines at the end for words.
            unicode_errors="replace",
        )
    except (OSError, ValueError, EOFError, TypeError) as error:
        raise InvalidArgument(
            f"cannot read word vectors from {path} ({error!s:.200}); "
            "give a file in Word2Vec's or GloVe's format, with .bin in its name if it is binary"
        ) from None
    rows: dict[str, int] = {}
    for row, word in enumerate(found.index_to_key):
        if len(terms := index.analyze(word or "")) == 1 and np.isfinite(found.vectors[row]).all():
            rows.setdefault(terms[0], row)
    if not any(map(index.document_frequency, rows)):
        raise InvalidArgument(f"no word of {path} is in {index.path}; give vectors for the papers' language")
    return Words(list(rows), found.vectors[list(rows.values())])
