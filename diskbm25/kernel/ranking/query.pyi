from collections.abc import Collection, Sequence
from typing import Any

from ..segments.predicate import Predicate
from ..segments.segment import Segment
from .tree import Tree

class Query:
    matches: int
    constant: float
    def __init__(
        self,
        segments: tuple[Segment, ...],
        terms: dict[Any, float],
        excluded: Collection[str],
        tree: Tree | None = None,
    ) -> None: ...
    @staticmethod
    def of_phrase(
        segments: tuple[Segment, ...], terms: Sequence[str | bytes], slop: int, weights: Collection[float]
    ) -> Query: ...
    def frequencies(self) -> list[int]: ...
    def rank(
        self, formula: tuple[float, ...], documents: int, total_length: float, frequencies: list[int] | None
    ) -> None: ...
    def keep_best(self, k: int, offset: int) -> None: ...
    def keep_count(self) -> None: ...
    def narrow(self, where: Predicate | None, least_terms: int, within: list[bytes] | None) -> None: ...
    def hits(self) -> tuple[bytes, bytes]: ...
    def places(self) -> list[tuple[int, int]]: ...
