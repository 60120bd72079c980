from collections.abc import Collection

from ..segments.predicate import Predicate
from ..segments.segment import Segment

class Query:
    matches: int
    constant: float
    def __init__(self, segments: tuple[Segment, ...], terms: dict[str, float], excluded: Collection[str]) -> None: ...
    def frequencies(self) -> list[int]: ...
    def rank(
        self,
        formula: tuple[float, ...],
        documents: int,
        total_length: int,
        frequencies: list[int] | None,
        k: int,
        offset: int,
    ) -> None: ...
    def narrow(self, where: Predicate | None, least_terms: int, within: list[bytes] | None) -> None: ...
    def hits(self) -> tuple[bytes, bytes]: ...
    def places(self) -> list[tuple[int, int]]: ...
