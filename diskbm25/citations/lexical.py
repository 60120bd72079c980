"""BM25 as it suits a citing sentence: titles count more, and so do shared phrases and the authors that it names."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from .. import Reader, TokenWeights
from ..query import Or, Phrase
from .authors import Mentions
from .recipes import Scores

# These were chosen on the train split of the collection in docs/citations.md.
_K1, _B = 3.0, 0.9
_TITLE_WEIGHT = 3
_PHRASE_WEIGHT = 0.25
_CITING_WEIGHT = 0.25
_SHORTLIST = 4  # This many times the papers that are wanted are recalled by single words, and then scored in full.

_MOST_PHRASES = 256
_PAIR = re.compile(r"(?<!\w)(?=(\w{1,40})[ \-](\w{1,40})(?!\w))")
_WORD = re.compile(r"\w+")
# English words that any field uses to cite, or to build a sentence. Abstracts seldom have some, so idf overrates them.
_CITING = frozenset(
    """
    about according adopt adopted after al all also although another any applied apply before been before being between
    both can cf commonly could demonstrate demonstrated describe described describes details did discuss discussed do
    does due each earlier eg either employ employed et etc example figure first follow followed following follows found
    from given had has have having he hence her here his how however ie include includes including inspired instance
    introduce introduced introduces its like literature many may might more most much must note noted obtained one only
    originally other others our ours over paper papers popular present presented previous previously prior propose
    proposed proposes recent recently report reported researchers same second section see several she should show
    showed shown shows similar similarly so some studies study suggest suggested table than them therefore those though
    three through thus two under unlike us use used uses using various very we well were what when where whereas which
    while who whose widely work works would
    """.split()  # noqa: SIM905
)


class Lexical:
    """One text, as a query of one commit."""

    def __init__(self, index: Reader, text: str) -> None:
        self._index, self._mentions = index, Mentions(index, text)
        self._options: dict[str, Any] = {"k1": _K1, "b": _B, "fields": _fields(index)}
        citing = Counter(index.analyze(" ".join(word for word in _WORD.findall(text) if word.lower() in _CITING)))
        counts = Counter(index.analyze(text))
        self._terms = TokenWeights(
            {term: n - (1 - _CITING_WEIGHT) * min(n, citing[term]) for term, n in counts.items()}
        )
        pairs = (pair for pair in dict.fromkeys(_PAIR.findall(text)) if all(map(self._is_topical, pair)))
        most = _MOST_PHRASES if index.settings.positions else 0
        self._phrases = [Phrase(" ".join(pair)) for pair in islice(pairs, most)]
        self._recalled: dict[str, float] = {}  # The ranking asks for these papers' scores again.

    def recall(self, depth: int, where: Mapping[str, Any] | None) -> list[str]:
        hits = self._index.search(self._terms, _SHORTLIST * depth, where=where, documents=False, **self._options)
        ids = list(dict.fromkeys([*hits.ids, *self._mentions.papers(self._terms, depth, where)]))
        scores = self._score_in_full(ids)
        best = {ids[at]: scores[at] for at in np.argsort(-scores, kind="stable")[:depth]}
        self._recalled |= best
        return list(best)

    def score(self, ids: Sequence[str]) -> Scores:
        others = [id for id in ids if id not in self._recalled]
        scores = self._recalled | dict(zip(others, self._score_in_full(others), strict=True))
        return np.array([scores[id] for id in ids], np.float64)

    def _score_in_full(self, ids: Sequence[str]) -> Scores:
        if not ids:
            return np.empty(0)
        scores: Scores = np.array(self._index.score(self._terms, ids, **self._options)) + self._mentions.score(ids)
        if self._phrases:
            scores += _PHRASE_WEIGHT * np.array(self._index.score(Or(*self._phrases), ids, **self._options))
        return scores

    def _is_topical(self, word: str) -> bool:
        return word.lower() not in _CITING and bool(self._index.analyze(word))


class Lexicals(dict[str, Lexical]):
    """Each text's `Lexical`, made on first use, so that recalling and ranking a batch share their work."""

    def __init__(self, index: Reader) -> None:
        self._index = index

    def __missing__(self, text: str) -> Lexical:
        return self.setdefault(text, Lexical(self._index, text))


def _fields(index: Reader) -> dict[str, int] | None:
    """Gives weights that favour the title, or None if the index has none or cannot tell its fields apart."""
    fields = index.settings.fields
    if not index.settings.positions or "title" not in fields or len(fields) == 1:
        return None
    return {**fields, "title": max(fields["title"], _TITLE_WEIGHT * min(fields.values()))}
