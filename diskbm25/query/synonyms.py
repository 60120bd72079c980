"""Finds the words of a query that `synonyms=` has alternatives for."""

from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

from ..analysis import Analyzer
from .tree import Term, has_position, term_of

Synonyms = Mapping[str, Sequence[str]]


class SynonymTable:
    """Keys are compared by their terms, so `TVs` finds the synonyms of `tv`."""

    def __init__(self, analyzer: Analyzer, synonyms: Synonyms) -> None:
        self.synonyms = synonyms
        self._texts: dict[tuple[Term, ...], list[str]] = {}
        for key, texts in synonyms.items():
            if terms := tuple(map(term_of, filter(has_position, analyzer.tokens(key)))):
                self._texts.setdefault(terms, []).extend(texts)
        self._lengths = sorted(set(map(len, self._texts)), reverse=True)

    def longest_at(self, terms: Sequence[Term], start: int) -> tuple[int, Sequence[str]]:
        """The length of the longest key that starts there and its synonyms, or 0 and none."""
        for length in self._lengths:
            if start + length <= len(terms) and (texts := self._texts.get(tuple(terms[start : start + length]))):
                return length, texts
        return 0, ()


# An application gives the same large table to every search, so each analyzer keeps its last.
_last: WeakKeyDictionary[Analyzer, SynonymTable] = WeakKeyDictionary()


def synonym_table(analyzer: Analyzer, synonyms: Synonyms) -> SynonymTable:
    table = _last.get(analyzer)
    if table is None or (table.synonyms is not synonyms and table.synonyms != synonyms):
        table = _last[analyzer] = SynonymTable(analyzer, synonyms)
    return table
