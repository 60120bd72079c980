"""The BM25 variants. Each is a constant plus `idf * gain * f / (f + saturation * L)`, so one kernel serves all."""

from collections import Counter
from collections.abc import Sequence
from math import log
from typing import NamedTuple

from . import limits
from .arguments import number_within
from .errors import InvalidArgument

# For N documents, n of them with the term, every idf is ln((N + above - less * n) / (n + below)), or 0 if that is less.
_IDF = {
    "bm25": (1, 0, 0.5),
    "lucene": (1, 0, 0.5),
    "robertson": (0.5, 1, 0.5),
    "atire": (0, 0, 0),
    "bm25l": (1, 0, 0.5),
    "bm25+": (1, 0, 0),
}
VARIANTS = tuple(_IDF)
"""The formulas that a search's `variant=` may name."""


class Formula(NamedTuple):
    above: float
    less: float
    below: float
    gain: float
    saturation: float
    b: float
    floor: float  # what a term gives, times its idf, to a document without it

    def idf(self, documents: int, containing: int) -> float:
        return max(0.0, log((documents + self.above - self.less * containing) / (containing + self.below)))

    def part(self, frequency: float, length: float, average_length: float) -> float:
        """What multiplies a term's idf in one document."""
        norm = self.saturation * (1 - self.b + self.b * length / average_length if average_length else 1)
        return self.floor + (frequency and self.gain * frequency / (frequency + norm))


def formula(variant: str, k1: float, b: float, delta: float = 0.5) -> Formula:
    if variant not in VARIANTS:
        raise InvalidArgument(f"there is no variant {variant!r}; choose from {', '.join(VARIANTS)}")
    k1 = number_within("k1", k1, 0, limits.PARAMETER)
    b = number_within("b", b, 0, 1)
    delta = number_within("delta", delta, 0, limits.PARAMETER)
    idf = _IDF[variant]
    if variant == "bm25l" and delta:
        return Formula(*idf, (k1 + 1) * k1 / (k1 + delta), k1 + delta, b, (k1 + 1) * delta / (k1 + delta))
    gain = 1 if variant in ("lucene", "robertson") else k1 + 1
    return Formula(*idf, gain, k1, b, delta if variant == "bm25+" else 0)


def bm25(corpus: Sequence[Sequence[str]], query: Sequence[str], k1: float = 1.5, b: float = 0.75) -> list[float]:
    """Score a small corpus in memory. No index is made.

    Args:
        corpus: The documents, each a list of tokens.
        query: A list of tokens. A repeated one counts each time.
        k1: The saturation of term frequency.
        b: The normalisation by length, from 0 to 1.

    Returns:
        Every document's score, in corpus order and rounded to 4 decimals.

    Raises:
        InvalidArgument: A string stands in place of a list, or a parameter is out of range.
    """
    corpus = list(corpus)
    if isinstance(query, str) or any(isinstance(document, str) for document in corpus):
        raise InvalidArgument("bm25() takes lists of tokens; split each text first, or use an Index")
    chosen = formula("bm25", k1, b)
    wanted = Counter(query)
    found = [Counter(filter(wanted.__contains__, document)) for document in corpus]
    containing = Counter(term for counts in found for term in counts)
    weights = {term: wanted[term] * chosen.idf(len(corpus), n) for term, n in containing.items()}
    average = sum(map(len, corpus)) / (len(corpus) or 1)
    return [
        round(sum((weights[t] * chosen.part(f, len(document), average) for t, f in counts.items()), 0.0), 4)
        for document, counts in zip(corpus, found, strict=True)
    ]
