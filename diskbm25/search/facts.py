"""The counts that a query is rewritten and weighed by: one commit's own, or the sum over several shards."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..errors import InvalidArgument
from ..kernel.ranking.query import Query as KernelQuery
from ..kernel.ranking.tree import Tree
from ..kernel.ranking.weighing import weigh
from ..query.rewriting import Word, weighed_terms
from ..query.statistics import Statistics
from ..query.tree import Term, encode_term
from ..storage.segment import View
from .expansions import find_terms, find_words
from .running import run


class LocalFacts:
    """One commit's counts, as an index with these field `weights` would have them.

    When `gathering`, it notes all that it is asked, and leaves no word out, so that its `statistics` can be summed.
    """

    def __init__(self, view: View, weights: Sequence[float] | None = None, gathering: bool = False) -> None:
        self._view, self._weights, self._gathering = view, weights, gathering
        self._counts: dict[Any, int] = {}
        self.documents = view.documents
        self.total_length: float = view.total_length
        if weights is not None:
            self.total_length = sum(weight * length for weight, length in zip(weights, view.field_lengths, strict=True))

    def statistics(self) -> Statistics:
        return Statistics(self.documents, self.total_length, self._counts)

    def frequencies(self, terms: Iterable[Term]) -> Mapping[Term, int]:
        new = dict.fromkeys((term for term in terms if term not in self._counts), 1.0)
        if self._weights is None or all(self._weights):
            self._counts.update(zip(new, KernelQuery(self._view.kernels, new, ()).frequencies(), strict=True))
        else:
            self._counts.update((term, self._count_in_fields(term, self._weights)) for term in new)
        return self._counts

    def completions(self, prefix: str, best: int | None) -> Mapping[Word, int]:
        return self._words(prefix, None, 0 if self._gathering else best or 0)

    def neighbours(self, word: str, edits: int) -> Mapping[Word, int]:
        return self._words(word, edits)

    def terms(self, word: str, edits: int | None) -> dict[bytes, float]:
        return weighed_terms(word, self._words(word, edits)) if self._gathering else find_terms(self._view, word, edits)

    def _words(self, sought: str, edits: int | None, best: int = 0) -> Mapping[Word, int]:
        words = find_words(self._view, sought, edits, best)
        if self._gathering:
            self._counts.update(((sought, edits, *word), documents) for word, documents in words.items())
        return words

    def _count_in_fields(self, term: Term, weights: Sequence[float]) -> int:
        """A field that is left out is not searched, so only positions can tell how many documents have the term."""
        tree = Tree([(-1, False, [((encode_term(term),), 0, 0)])], 0, self._view.settings.fields.values(), weights)
        query = KernelQuery(self._view.kernels, {}, (), tree)
        weigh(query, None)
        query.keep_count()
        run([query])
        return query.matches


class SuppliedFacts:
    """Counts that were gathered before, by `statistics`."""

    def __init__(self, statistics: Statistics) -> None:
        self.documents, self.total_length, self._counts = statistics
        self._words: dict[tuple[str, int | None], dict[Word, int]] = {}
        for key, documents in self._counts.items():
            if isinstance(key, tuple) and len(key) > 2:
                self._words.setdefault(key[:2], {})[Word(*key[2:])] = documents

    def frequencies(self, terms: Iterable[Term]) -> Mapping[Term, int]:
        if self.total_length < 0 or not all(0 <= self._counts.get(term, -1) <= self.documents for term in terms):
            raise InvalidArgument("the statistics do not fit this query; take them from statistics(query)")
        return self._counts

    def completions(self, prefix: str, best: int | None) -> Mapping[Word, int]:
        return self._words.get((prefix, None), {})

    def neighbours(self, word: str, edits: int) -> Mapping[Word, int]:
        return self._words.get((word, edits), {})

    def terms(self, word: str, edits: int | None) -> dict[bytes, float]:
        return weighed_terms(word, self._words.get((word, edits), {}))
