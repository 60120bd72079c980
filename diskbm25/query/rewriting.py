"""Rewrites a tree's leaves against the index's words.

Every choice here goes by live counts over the whole index, so neither segments nor deleted documents can show in it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from .. import limits
from ..errors import InvalidArgument
from ..schema.ids import decode
from .tree import Expansion, Leaf, Term, encode_term

COMPLETION_WEIGHT = EDIT_WEIGHT = 0.5


class Word(NamedTuple):
    """A word as it is written in live documents."""

    word: str
    term: str
    edits: int  # This is its distance from the word that was sought.


class Facts(Protocol):
    """The counts of terms and words that rewriting goes by. They are one index's, or the sum over all shards."""

    documents: int
    total_length: float

    def frequencies(self, terms: Iterable[Term]) -> Mapping[Term, int]:
        """How many live documents have each term. The mapping may hold other terms too."""

    def completions(self, prefix: str, best: int | None) -> Mapping[Word, int]:
        """The words that start so, with their live documents. It may leave out all but the `best` commonest."""

    def neighbours(self, word: str, edits: int) -> Mapping[Word, int]:
        """The words within so many edits, with their live documents."""

    def terms(self, word: str, edits: int | None) -> dict[bytes, float]:
        """`weighed_terms` of the word's neighbours or, with no `edits`, of all its completions."""


def too_many_words(sought: str) -> InvalidArgument:
    return InvalidArgument(f"{sought!r:.80} takes the query past {limits.QUERY_EXPANSIONS:,} words; give more letters")


def commonest(words: Mapping[Word, int], count: int | None) -> list[str]:
    """Gives the `count` words that the most documents have, in order. Ties go by code point."""
    totals: Counter[str] = Counter()
    for found, documents in words.items():
        totals[found.word] += documents
    return sorted(totals, key=lambda word: (-totals[word], word))[:count]


def expanded(leaves: list[Leaf], facts: Facts) -> list[Leaf]:
    """The leaves, with the terms that each one's expansion finds."""
    maybe_misspelt = [leaf.typed for leaf in leaves if leaf.expansion and leaf.expansion.is_fallback]
    frequencies = (
        facts.frequencies(term for typed in maybe_misspelt if typed for term in typed.terms) if maybe_misspelt else {}
    )
    done, total = [], 0
    for leaf in leaves:
        alternatives, typed, expansion, field, boost, _ = leaf
        if expansion is not None:
            is_known = expansion.is_fallback and (typed is None or all(frequencies[term] for term in typed.terms))
            found = _found(expansion, is_known, facts)
            for terms, _ in alternatives:  # These have the full weight already, so finding one adds nothing.
                if terms[:-1] == expansion.lead:
                    found.pop(encode_term(terms[-1]), None)
            total += (len(alternatives) + len(found)) * (1 + len(expansion.lead))
            if total > limits.QUERY_EXPANSIONS:
                raise too_many_words(expansion.word)
            leaf = Leaf(alternatives, typed, expansion, field, boost, found)
        done.append(leaf)
    return done


def _found(expansion: Expansion, is_known: bool, facts: Facts) -> dict[bytes, float]:
    """Each term that an expansion reaches, with the greatest weight of any of its words."""
    sought, most = expansion.word, expansion.completions
    found = facts.terms(sought, None) if most is None else {}
    if most:
        words = facts.completions(sought, most + 1)
        kept = {*commonest({word: count for word, count in words.items() if word.word != sought}, most), sought}
        found = weighed_terms(sought, [word for word in words if word.word in kept])
    if expansion.edits and not (expansion.is_fallback and (is_known or found)):
        near = facts.terms(sought, expansion.edits)
        found = found | {term: max(weight, found.get(term, 0)) for term, weight in near.items()} if found else near
    return found


def weighed_terms(sought: str, words: Iterable[Word]) -> dict[bytes, float]:
    """The terms of a word's completions or neighbours, encoded, each with the greatest weight of any of its words."""
    found: dict[bytes, float] = {}
    for word, term, edits in words:
        key, weight = encode_term(term), EDIT_WEIGHT**edits if edits or word == sought else COMPLETION_WEIGHT
        found[key] = max(weight, found.get(key, 0))
    return found


def terms_in(leaves: Iterable[Leaf]) -> set[Term]:
    """Gives the terms whose document frequencies are needed to weigh these expanded leaves."""
    terms: set[Term] = set()
    for leaf in leaves:
        terms.update(*(words.terms for words in (*leaf.alternatives, leaf.typed) if words is not None))
        terms.update(leaf.lead, map(decode, leaf.found))
    return terms
