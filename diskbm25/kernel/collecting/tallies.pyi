from collections.abc import Callable
from typing import Any

from ..ranking.query import Collector
from .values import RowCollector

class Facet(RowCollector):
    ungrouped: int
    def __init__(
        self, column: tuple[int, bytes], edges: tuple[bytes, ...] = (), period: int = 0, as_groups: bool = False
    ) -> None: ...
    def __len__(self) -> int: ...
    def ranges(self) -> list[int]: ...
    def commonest(self, limit: int) -> dict[bytes, int]: ...

class Facets(Collector):
    facets: list[Facet]
    columns: Any
    def __init__(
        self, facets: list[Facet], most: int, refusal: Callable[[], Exception], columns: Any = None
    ) -> None: ...
