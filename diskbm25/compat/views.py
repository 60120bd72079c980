"""rank_bm25's dicts and lists, read from the index when they are asked for."""

from collections.abc import Callable, ItemsView, Iterator, Mapping, Sequence, ValuesView
from typing import Any

from .corpus import Corpus, Token


class DocumentFrequencies(Mapping[Token, int]):
    """How many documents have each token. Walking it is one pass over the lexicon, with no lookups."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def __getitem__(self, token: Token) -> int:
        if frequency := self._corpus.document_frequency(token):
            return frequency
        raise KeyError(token)

    def __iter__(self) -> Iterator[Token]:
        return (token for token, _ in self._corpus.document_frequencies())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def items(self) -> ItemsView[Token, int]:
        return _Items(self)

    def values(self) -> ValuesView[int]:
        return _Values(self)


class _Items(ItemsView[Token, int]):
    _mapping: DocumentFrequencies

    def __iter__(self) -> Iterator[tuple[Token, int]]:
        return self._mapping._corpus.document_frequencies()


class _Values(ValuesView[int]):
    _mapping: DocumentFrequencies

    def __iter__(self) -> Iterator[int]:
        return (frequency for _, frequency in self._mapping.items())


class Idf(Mapping[Token, float]):
    def __init__(self, frequencies: Mapping[Token, int], formula: Callable[[int], float]) -> None:
        self._frequencies, self._formula = frequencies, formula

    def __getitem__(self, token: Token) -> float:
        return self._formula(self._frequencies[token])

    def __iter__(self) -> Iterator[Token]:
        return iter(self._frequencies)

    def __len__(self) -> int:
        return len(self._frequencies)


class TermCounts(Sequence[dict[Token, int]]):
    """Each document's tokens with their counts."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def __getitem__(self, at: Any) -> Any:
        counts, positions = self._corpus.token_counts, range(len(self))
        return list(map(counts, positions[at])) if isinstance(at, slice) else counts(positions[at])

    def __len__(self) -> int:
        return len(self._corpus.lengths)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, list | TermCounts) else NotImplemented
