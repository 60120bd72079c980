from collections.abc import Callable
from typing import Any

from .values import RowCollector

class Facet:
    def __init__(self, column: tuple[int, bytes], edges: tuple[bytes, ...] = (), period: int = 0) -> None: ...
    def ranges(self) -> list[int]: ...
    def commonest(self, limit: int) -> dict[bytes, int]: ...

class Facets(RowCollector):
    facets: list[Facet]
    columns: Any
    values: int
    def __init__(
        self, facets: list[Facet], most: int, refusal: Callable[[], Exception], columns: Any = None
    ) -> None: ...

class Groups(Facets):
    loners: int
