"""Finds in a text the words that a tree's alternatives match. A phrase's words are marked only where it stands."""

import heapq
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..analysis import Analyzer, Match, Token
from ..query.tree import Branch, Term, Words, has_position, leaves, term_of


def tree_matches(analyzer: Analyzer, text: str, root: Branch) -> Iterable[Match]:
    """The matches of an expanded tree's scoring leaves, in order."""
    wanted = {words for leaf, scores in leaves(root) if scores for words in leaf.alternatives}
    phrases = [words for words in wanted if words.needs_positions]
    terms = analyzer.matches(text, [str(words) for words in wanted if not words.needs_positions])
    return heapq.merge(terms, sorted(set(_phrase_matches(analyzer, text, phrases)))) if phrases else terms


def _phrase_matches(analyzer: Analyzer, text: str, phrases: list[Words]) -> Iterator[Match]:
    needed = {term for phrase in phrases for term in phrase.terms}
    places: dict[Term, list[Token]] = defaultdict(list)
    for token in filter(has_position, analyzer.located(text)):
        if (term := term_of(token)) in needed:
            places[term].append(token)
    for phrase in phrases:
        for first in places[phrase.terms[0]]:
            yield from ((token.start, token.end, token.term) for token in _starting_at(first, phrase, places))


def _starting_at(first: Token, phrase: Words, places: dict[Term, list[Token]]) -> list[Token]:
    """Each word is taken as early as it can come, as the kernel takes it."""
    found = [first]
    for term in phrase.terms[1:]:
        at = bisect_right(places[term], found[-1].position, key=lambda token: token.position)
        if at == len(places[term]) or places[term][at].position - first.position > len(found) + phrase.slop:
            return []
        found.append(places[term][at])
    return found
