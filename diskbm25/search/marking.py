"""Finds in a text the words that a tree's alternatives match. A phrase's words are marked only where it stands."""

import heapq
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from ..analysis import Analyzer, Match
from ..analysis.tokens import has_position, term_of
from ..query.tree import Branch, Term, Words, leaves


def tree_matches(analyzer: Analyzer, text: str, root: Branch) -> Iterable[Match]:
    """The matches of an expanded tree's scoring leaves, in order."""
    wanted = {words for leaf, scores in leaves(root) if scores for words in leaf.alternatives}
    phrases = [words for words in wanted if words.needs_positions]
    terms = analyzer.matches(text, [str(words) for words in wanted if not words.needs_positions])
    return heapq.merge(terms, _phrase_matches(analyzer, text, phrases)) if phrases else terms


def _phrase_matches(analyzer: Analyzer, text: str, phrases: list[Words]) -> list[Match]:
    needed = {term for phrase in phrases for term in phrase.terms}
    positions: dict[Term, list[int]] = defaultdict(list)
    matches: dict[int, Match] = {}
    for token in filter(has_position, analyzer.located(text)):
        if (term := term_of(token)) in needed:
            positions[term].append(token.position)
            matches[token.position] = token.start, token.end, token.term
    marked: set[int] = set()
    for terms, slop in phrases:
        starts, *later = [positions[term] for term in terms]
        if all(later):
            for start in starts:
                marked.update(_starting_at(start, later, slop))
    return sorted({matches[position] for position in marked})


def _starting_at(start: int, later: list[list[int]], slop: int) -> list[int]:
    """The positions of a phrase's words, or none. Each is taken as early as it can come, as the kernel takes it."""
    found = [start]
    for positions in later:
        at = bisect_right(positions, found[-1])
        if at == len(positions) or positions[at] - start > len(found) + slop:
            return []
        found.append(positions[at])
    return found
