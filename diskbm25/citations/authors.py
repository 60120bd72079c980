"""The authors that a text names, as in "Vaswani et al. (2017)", and their papers."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from .. import Reader, TokenWeights
from .recipes import Scores

_MOST_NAMES = 64
_WEIGHT = 3.0  # A first author counts as a word of the same rarity does in a title.
# That weight is multiplied by each of these that applies.
_COAUTHOR = 0.5  # The name is not that of the paper's first author.
_BARE = 0.5  # Neither "et al." nor a year follows the name.
_YEAR = 2.0  # The paper's year follows the name.
_COMMON = 0.01  # A capitalised word that this share of the papers use, such as "Long", is by itself no name.

_PARTICLES = r"(?:(?:van|von|de|der|den|del|di|da|dos|la|le|ter|Van|Von|De|Di|Le)\s){0,2}"
_NAME = re.compile(
    rf"(?<![\w-])(?P<particles>{_PARTICLES})(?P<name>[^\W\d_a-z]\w{{0,30}}(?:(?:-|['’](?!s\b))\w{{1,30}}){{0,2}})"
)
_AS_AUTHOR = re.compile(
    r"\s(?:et\.? al|and co(?:lleagues|-?workers)|(?:and|&)\s[A-Z]\w+,? \(?\d{4})|,? \(?(?:19|20)\d\d"
)
_YEARS = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_YEAR_WITHIN = 40  # characters after the name


class Mentions:
    """The authors that one text names. The index must have the filter `authors`, spelt "Family, Given"."""

    def __init__(self, index: Reader, text: str) -> None:
        self._index = index
        self._weights: dict[str, float] = {}
        self._years: dict[str, set[str]] = {}
        if index.settings.filters.get("authors") is not str:
            return
        for family, after in islice(_names(text), _MOST_NAMES):
            if papers := index.count(None, where=_by([family])):
                certainty = 1.0 if _AS_AUTHOR.match(after) else 0.0 if self._is_a_word(family) else _BARE
                weight = _WEIGHT * certainty * math.log(1 + (len(index) - papers + 0.5) / (papers + 0.5))
                if weight > self._weights.get(family, 0):
                    self._weights[family] = weight
                self._years.setdefault(family, set()).update(_YEARS.findall(after)[:1])

    def papers(self, terms: TokenWeights, depth: int, where: Mapping[str, Any] | None) -> list[str]:
        """The named authors' papers that best match the terms, and then others, which need have none of them."""
        if not self._weights:
            return []
        theirs = _by(list(self._weights))
        theirs = {"$and": [theirs, where]} if where else theirs
        return [
            id for query in (terms, None) for id in self._index.search(query, depth, where=theirs, documents=False).ids
        ]

    def score(self, ids: Sequence[str]) -> Scores:
        """What each paper gains, on BM25's scale."""
        if not self._weights:
            return np.zeros(len(ids))
        return np.array([self._gain(self._index.get(id) or {}) for id in ids])

    def _gain(self, paper: Mapping[str, Any]) -> float:
        authors = paper.get("authors") or []
        gains: dict[str, float] = {}
        for place, author in enumerate([authors] if isinstance(authors, str) else authors):
            if (family := str(author).partition(",")[0]) in self._weights:
                dated = str(paper.get("year")) in self._years[family]
                gains.setdefault(family, self._weights[family] * (_COAUTHOR if place else 1) * (_YEAR if dated else 1))
        return sum(gains.values())

    def _is_a_word(self, name: str) -> bool:
        most = max(2, _COMMON * len(self._index))
        return not self._index.analyze(name) or self._index.count(name, match="all") > most


def _names(text: str) -> Iterator[tuple[str, str]]:
    """Each capitalised word, with and without particles such as "van der", and the text that follows it."""
    for found in _NAME.finditer(text):
        if found["name"][0].isupper() and len(found["name"]) > 1:
            after = text[found.end() : found.end() + _YEAR_WITHIN]
            yield from ((family, after) for family in dict.fromkeys([found[0], found["name"]]))


def _by(families: list[str]) -> dict[str, Any]:
    return {"$or": [{"authors": test} for family in families for test in (family, {"$prefix": f"{family},"})]}
