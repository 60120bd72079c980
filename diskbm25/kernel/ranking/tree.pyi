from collections.abc import Collection

class Tree:
    def __init__(
        self,
        leaves: list[tuple[int, bool, list[tuple[tuple[bytes, ...], int, float]]]],
        shape: object,
        indexed_weights: Collection[float],
        weights: Collection[float],
        explains: bool = False,
    ) -> None: ...
    def explanation(self) -> list[tuple[int, float]]: ...
