"""Finds the words of a query that `synonyms=` has alternatives for."""

from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

from .. import limits
from ..analysis import Analyzer
from ..analysis.tokens import has_position, term_of
from ..errors import InvalidArgument
from ..values import brief
from .tree import Term

Synonyms = Mapping[str, Sequence[str]]


class SynonymTable:
    """The keys of `synonyms=`, compared by their terms, so that `TVs` finds the synonyms of `tv`."""

    def __init__(self, analyzer: Analyzer, synonyms: Synonyms) -> None:
        self.synonyms = synonyms
        self._steps: dict[tuple[int, Term], int] = {}  # a trie of the keys, whose root is node 0
        self._texts: dict[int, list[str]] = {}  # by the node at which their key ends
        for key, texts in synonyms.items():
            node = 0
            for length, token in enumerate(filter(has_position, analyzer.tokens(key)), 1):
                if length > limits.SYNONYM_WORDS:
                    raise InvalidArgument(f"a key of synonyms has at most {limits.SYNONYM_WORDS} words: {brief(key)}")
                node = self._steps.setdefault((node, term_of(token)), len(self._steps) + 1)
            self._texts.setdefault(node, []).extend(texts)

    def longest_at(self, terms: Sequence[Term], start: int) -> tuple[int, Sequence[str]]:
        """The length of the longest key that starts there and its synonyms, or 0 and none."""
        found: tuple[int, Sequence[str]] = 0, ()
        node = 0
        for at in range(start, len(terms)):
            if not (node := self._steps.get((node, terms[at]), 0)):
                break
            if texts := self._texts.get(node):
                found = at + 1 - start, texts
        return found


# An application gives the same large table to every search, so each analyzer keeps its last.
_last: WeakKeyDictionary[Analyzer, SynonymTable] = WeakKeyDictionary()


def synonym_table(analyzer: Analyzer, synonyms: Synonyms) -> SynonymTable:
    table = _last.get(analyzer)
    if table is None or (table.synonyms is not synonyms and table.synonyms != synonyms):
        table = _last[analyzer] = SynonymTable(analyzer, synonyms)
    table.synonyms = synonyms  # The other queries of a batch then need no comparison.
    return table
