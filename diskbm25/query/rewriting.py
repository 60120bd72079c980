"""Rewrites a tree against the index's words, and weighs its alternatives.

Every choice here goes by live counts over the whole index, so neither segments nor deleted documents can show in it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from .. import limits
from ..errors import InvalidArgument
from ..scoring import Formula
from .tree import Branch, Expansion, Leaf, Term, Words, leaves, with_leaves

COMPLETION_WEIGHT = EDIT_WEIGHT = 0.5


class Word(NamedTuple):
    """A word as it is written in live documents."""

    word: str
    term: str
    edits: int  # from the word that was sought


class Facts(Protocol):
    """What rewriting asks of one index, or of all shards together."""

    documents: int
    total_length: float

    def frequencies(self, terms: Iterable[Term]) -> Mapping[Term, int]:
        """How many live documents have each term. The mapping may hold other terms too."""

    def completions(self, prefix: str, best: int | None) -> Mapping[Word, int]:
        """The words that start so, with their live documents. It may leave out all but the `best` commonest."""

    def neighbours(self, word: str, edits: int) -> Mapping[Word, int]:
        """The words within so many edits, with their live documents."""


class Weighed(NamedTuple):
    """An alternative that the index has."""

    words: Words
    weight: float  # in the query
    idf: float


def too_many_words(sought: str) -> InvalidArgument:
    return InvalidArgument(f"{sought!r:.80} takes the query past {limits.QUERY_EXPANSIONS:,} words; give more letters")


def commonest(words: Mapping[Word, int], count: int | None) -> list[str]:
    """Ties go by code point."""
    totals: Counter[str] = Counter()
    for found, documents in words.items():
        totals[found.word] += documents
    return sorted(totals, key=lambda word: (-totals[word], word))[:count]


def expanded(root: Branch, facts: Facts) -> Branch:
    """The tree with each expansion replaced by the alternatives that it stands for."""
    open_leaves = [leaf for leaf, _ in leaves(root) if leaf.expansion is not None]
    if not open_leaves:
        return root
    frequencies = facts.frequencies(term for leaf in open_leaves if leaf.typed for term in leaf.typed.terms)
    total = 0

    def expand(leaf: Leaf) -> Leaf:
        nonlocal total
        if leaf.expansion is None:
            return leaf
        alternatives = dict(leaf.alternatives)
        is_known = leaf.typed is None or all(frequencies[term] for term in leaf.typed.terms)
        for term, weight in _found(leaf.expansion, is_known, facts):
            words = Words((*leaf.expansion.lead, term))
            alternatives[words] = max(weight, alternatives.get(words, 0))
        total += len(alternatives) * (1 + len(leaf.expansion.lead))
        if total > limits.QUERY_EXPANSIONS:
            raise too_many_words(leaf.expansion.word)
        return leaf._replace(alternatives=alternatives, expansion=None)

    return with_leaves(root, expand)


def _found(expansion: Expansion, is_known: bool, facts: Facts) -> list[tuple[str, float]]:
    """Each term that an expansion reaches, with a weight. A term that several words have comes once for each."""
    sought, most = expansion.word, expansion.completions
    words = {} if most == 0 else facts.completions(sought, most and most + 1)
    if most:
        kept = {*commonest({word: count for word, count in words.items() if word.word != sought}, most), sought}
        words = {word: count for word, count in words.items() if word.word in kept}
    found = [(term, 1 if word == sought else COMPLETION_WEIGHT) for word, term, _ in words]
    if expansion.edits and not (expansion.is_fallback and (is_known or found)):
        found += [(term, EDIT_WEIGHT**edits) for _, term, edits in facts.neighbours(sought, expansion.edits)]
    return found


def terms_in(root: Branch) -> set[Term]:
    """Those whose frequencies an expanded tree is weighed by."""
    found = [words for leaf, _ in leaves(root) for words in (*leaf.alternatives, leaf.typed) if words is not None]
    return {term for words in found for term in words.terms}


def weighed(leaf: Leaf, formula: Formula, documents: int, frequencies: Mapping[Term, int]) -> list[Weighed]:
    """None gets a higher idf than the word that was typed or, if the index lacks that, than the commonest of them.

    So a rare misspelling never wins by its rarity.
    """

    def idf_of(words: Words | None) -> float | None:
        if words is None or not all(frequencies[term] for term in words.terms):
            return None
        return sum(formula.idf(documents, frequencies[term]) for term in words.terms)

    present = {words: idf for words in leaf.alternatives if (idf := idf_of(words)) is not None}
    cap = idf_of(leaf.typed)
    if cap is None:
        cap = min(present.values(), default=0)
    return [Weighed(words, leaf.boost * leaf.alternatives[words], min(idf, cap)) for words, idf in present.items()]
