"""What a benchmark needs from an engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

from tools.corpus import Corpus
from tools.timing import seconds
from tools.workspace import cached

K1, B = 1.5, 0.75
KINDS = ("any", "all", "phrase")
"""What a match has of a query's tokens."""
COUNT = 0
"""The k that asks for the number of matches, and for no hits."""

Queries = Sequence[list[str]]
Ranking = list[tuple[int, float]]
"""One query's hits, best first, as (row in the corpus, score)."""


class Engine(ABC):
    """One segment of a corpus's common tokens, searched on one thread. Making one opens the index."""

    name: ClassVar[str]
    label: ClassVar[str]
    """How the name of its index ends."""
    kinds: ClassVar[Sequence[str]] = ("any",)
    can_count: ClassVar[bool] = False

    @abstractmethod
    def __init__(self, path: Path) -> None: ...

    @classmethod
    def index_path(cls, corpus: Corpus, rebuild: bool = False) -> Path:
        """Where this engine's index of the corpus is, building it if need be."""
        return cached(corpus.index_path(cls.label), lambda path: cls.build(corpus, path), rebuild)

    @staticmethod
    @abstractmethod
    def build(corpus: Corpus, path: Path) -> None: ...

    @abstractmethod
    def prepare(self, queries: Queries, k: int, kind: str = "any") -> Callable[[], Any]:
        """Put the queries in the engine's own form, and return the call to time, which answers them all."""

    @abstractmethod
    def rankings(self, answers: Any) -> list[Ranking]:
        """Convert what the timed call returned, for checking."""

    def matches(self, queries: Queries, kind: str) -> list[int]:
        """How many documents match each query, for checking."""
        return list(self.prepare(queries, COUNT, kind)())

    def seconds(self, call: Callable[[], Any]) -> float:
        """Make the call, and return the time that the engine took."""
        return seconds(call)
