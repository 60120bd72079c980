"""What a benchmark needs from an engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

from tools.corpus import Corpus
from tools.workspace import cached

K1, B = 1.5, 0.75

Queries = Sequence[list[str]]
Ranking = list[tuple[int, float]]
"""One query's hits, best first, as (row in the corpus, score)."""


class Engine(ABC):
    """One segment of a corpus's common tokens, searched on one thread. Making one opens the index."""

    name: ClassVar[str]

    @abstractmethod
    def __init__(self, path: Path) -> None: ...

    @classmethod
    def index_path(cls, corpus: Corpus, rebuild: bool = False) -> Path:
        """Where this engine's index of the corpus is, building it if need be."""
        return cached(corpus.index_path(cls.name.lower()), lambda path: cls.build(corpus, path), rebuild)

    @staticmethod
    @abstractmethod
    def build(corpus: Corpus, path: Path) -> None: ...

    @abstractmethod
    def prepare(self, queries: Queries, k: int) -> Callable[[], Any]:
        """Put the queries in the engine's own form, and return the call to time, which answers them all."""

    @abstractmethod
    def rankings(self, answers: Any) -> list[Ranking]:
        """Convert what the timed call returned, for checking."""
