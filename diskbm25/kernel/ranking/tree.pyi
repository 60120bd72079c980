from collections.abc import Collection
from typing import Any

class Tree:
    def __init__(
        self,
        leaves: list[tuple[Any, ...]],
        shape: object,
        indexed_weights: Collection[float],
        weights: Collection[float],
        explains: bool = False,
    ) -> None: ...
    def idfs(self, number: int) -> list[tuple[int, float]]: ...
    def explanation(self) -> list[tuple[int, float]]: ...
