"""rank_bm25 0.2.2's classes, with the corpus on disk. docs/compat.md lists what differs.

Scores are worked out in doubles and in that release's order of operations, so that ties stay ties.
"""

import os
from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from functools import partial
from itertools import islice
from math import fsum, log
from multiprocessing import Pool
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .corpus import Corpus, Token
from .views import DocumentFrequencies, Idf, TermCounts

__all__ = ["BM25", "BM25L", "BM25Okapi", "BM25Plus"]

_Document = TypeVar("_Document")
_Texts = Iterable[Any] | None  # token lists, or what the tokenizer takes
_Tokenizer = Callable[[Any], Iterable[Token]] | None
_Path = str | os.PathLike[str] | None
_Floats = NDArray[np.float64]
_TOKENIZED_AT_ONCE = 4096


class BM25:
    """The abstract base of the three models.

    Args:
        corpus: The documents, each a list of tokens or what `tokenizer` takes. With none, the index at `path` is
            reopened.
        tokenizer: A function from a document to its tokens. It runs in other processes, so it must pickle.
        path: A folder to keep the index in. Without one, the index is temporary.
    """

    def __init__(self, corpus: _Texts = None, tokenizer: _Tokenizer = None, *, path: _Path = None) -> None:
        self.idf: MutableMapping[Token, float] = {}
        self.tokenizer = tokenizer
        self._path = path
        if tokenizer and corpus is not None:
            corpus = self._tokenize_corpus(corpus)
        self._calc_idf(self._initialize(corpus))

    def get_scores(self, query: Iterable[Token]) -> _Floats:
        """Return every document's score for the tokens of `query`, in corpus order."""
        raise NotImplementedError

    def get_batch_scores(self, query: Iterable[Token], doc_ids: Sequence[int]) -> list[float]:
        """Return the scores, for the tokens of `query`, of the documents whose places in the corpus are `doc_ids`."""
        raise NotImplementedError

    def get_top_n(self, query: Iterable[Token], documents: Sequence[_Document], n: int = 5) -> list[_Document]:
        """Return the best `n` of `documents` for the tokens of `query`, whether or not they match.

        `documents` stand for the corpus one for one. Another number of them raises `AssertionError`, as in rank_bm25.
        """
        assert self.corpus_size == len(documents), "documents must have one item for each in the corpus"
        return [documents[position] for position in np.argsort(self.get_scores(query))[::-1][:n]]

    def close(self) -> None:
        """Let go of the index now, and remove it if it is temporary."""
        self._corpus.close()

    # Subclasses written for rank_bm25 override these three by name.

    def _tokenize_corpus(self, corpus: Iterable[Any]) -> Iterator[Iterable[Token]]:
        assert self.tokenizer is not None
        texts = iter(corpus)
        with Pool() as pool:
            while batch := list(islice(texts, _TOKENIZED_AT_ONCE)):
                yield from pool.map(self.tokenizer, batch)

    def _initialize(self, corpus: _Texts) -> Mapping[Token, int]:
        self._corpus = Corpus.open(self._path) if corpus is None else Corpus.build(corpus, self._path)
        self.doc_len: list[int] = self._corpus.lengths.tolist()
        self.doc_freqs = TermCounts(self._corpus)
        self.corpus_size = len(self.doc_len)
        self.avgdl = sum(self.doc_len) / self.corpus_size
        return DocumentFrequencies(self._corpus)

    def _calc_idf(self, nd: Mapping[Token, int]) -> None:
        raise NotImplementedError


class _FromPostings(BM25):
    """Visits only the documents that have a term."""

    b: float

    def get_scores(self, query: Iterable[Token]) -> _Floats:
        return self._scores(query)

    def get_batch_scores(self, query: Iterable[Token], doc_ids: Sequence[int]) -> list[float]:
        positions = np.asarray(doc_ids, dtype=np.intp)
        assert (positions < self.corpus_size).all(), "doc_ids must be positions in the corpus"
        scores: list[float] = self._scores(query)[positions].tolist()
        return scores

    def _scores(self, query: Iterable[Token]) -> _Floats:
        scores = np.zeros(self.corpus_size)
        for token in query:
            if idf := self.idf.get(token):
                positions, frequencies = self._corpus.postings(token)
                norms = 1 - self.b + self.b * self._corpus.lengths[positions] / self.avgdl
                self._add_term(scores, idf, positions, frequencies, norms)
        return scores

    def _add_term(self, scores: _Floats, idf: float, at: NDArray[np.intp], f: _Floats, norms: _Floats) -> None:
        raise NotImplementedError

    def _set_idf(self, nd: Mapping[Token, int], formula: Callable[[int], float]) -> None:
        """Worked out when asked for, beneath any values that the program assigns."""
        self.idf = ChainMap({}, Idf(nd, formula))  # type: ignore[arg-type]  # only the first is written to


class BM25Okapi(_FromPostings):
    """Okapi BM25. `BM25` describes `corpus`, `tokenizer` and `path`, and `k1` and `b` are BM25's parameters.

    A term in over half of the documents gets `epsilon` times the mean idf in place of its negative one.
    """

    def __init__(
        self,
        corpus: _Texts = None,
        tokenizer: _Tokenizer = None,
        k1: float = 1.5,
        b: float = 0.75,
        epsilon: float = 0.25,
        *,
        path: _Path = None,
    ) -> None:
        self.k1, self.b, self.epsilon = k1, b, epsilon
        super().__init__(corpus, tokenizer, path=path)

    def _calc_idf(self, nd: Mapping[Token, int]) -> None:
        terms_with = Counter(nd.values())
        idf_sum = fsum(count * _log_odds(self.corpus_size, n) for n, count in terms_with.items())
        self.average_idf = idf_sum / (terms_with.total() or 1)
        self._set_idf(nd, partial(_okapi_idf, self.corpus_size, self.epsilon * self.average_idf))

    def _add_term(self, scores: _Floats, idf: float, at: NDArray[np.intp], f: _Floats, norms: _Floats) -> None:
        scores[at] += idf * (f * (self.k1 + 1) / (f + self.k1 * norms))


class BM25L(_FromPostings):
    """BM25L, with the parameters `k1`, `b` and `delta`. `BM25` describes `corpus`, `tokenizer` and `path`.

    It keeps rank_bm25 0.2.2's bug: each term's score is also multiplied by its frequency.
    """

    def __init__(
        self,
        corpus: _Texts = None,
        tokenizer: _Tokenizer = None,
        k1: float = 1.5,
        b: float = 0.75,
        delta: float = 0.5,
        *,
        path: _Path = None,
    ) -> None:
        self.k1, self.b, self.delta = k1, b, delta
        super().__init__(corpus, tokenizer, path=path)

    def _calc_idf(self, nd: Mapping[Token, int]) -> None:
        self._set_idf(nd, partial(_l_idf, self.corpus_size))

    def _add_term(self, scores: _Floats, idf: float, at: NDArray[np.intp], f: _Floats, norms: _Floats) -> None:
        c = f / norms
        scores[at] += idf * f * (self.k1 + 1) * (c + self.delta) / (self.k1 + c + self.delta)


class BM25Plus(_FromPostings):
    """BM25+, with the parameters `k1`, `b` and `delta`. `BM25` describes `corpus`, `tokenizer` and `path`.

    Each known query term gives `idf * delta` even to the documents that lack it.
    """

    def __init__(
        self,
        corpus: _Texts = None,
        tokenizer: _Tokenizer = None,
        k1: float = 1.5,
        b: float = 0.75,
        delta: float = 1,
        *,
        path: _Path = None,
    ) -> None:
        self.k1, self.b, self.delta = k1, b, delta
        super().__init__(corpus, tokenizer, path=path)

    def _calc_idf(self, nd: Mapping[Token, int]) -> None:
        self._set_idf(nd, partial(_plus_idf, self.corpus_size))

    def _add_term(self, scores: _Floats, idf: float, at: NDArray[np.intp], f: _Floats, norms: _Floats) -> None:
        matching = scores[at] + idf * (self.delta + f * (self.k1 + 1) / (self.k1 * norms + f))
        scores += idf * self.delta
        scores[at] = matching


def _log_odds(documents: int, n: int) -> float:
    return log(documents - n + 0.5) - log(n + 0.5)


def _okapi_idf(documents: int, floor: float, n: int) -> float:
    idf = _log_odds(documents, n)
    return floor if idf < 0 else idf


def _l_idf(documents: int, n: int) -> float:
    return log(documents + 1) - log(n + 0.5)


def _plus_idf(documents: int, n: int) -> float:
    return log((documents + 1) / n)
