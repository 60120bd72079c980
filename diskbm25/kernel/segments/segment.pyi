from collections.abc import Sequence
from typing import Protocol

from ..base.streams import Stream

SKETCHES: dict[str, int]

class _Shape(Protocol):
    @property
    def documents(self) -> int: ...
    @property
    def dead(self) -> int: ...
    @property
    def block(self) -> int: ...
    @property
    def length_shift(self) -> int: ...
    @property
    def field_lengths(self) -> Sequence[int]: ...
    @property
    def a(self) -> float: ...
    @property
    def b(self) -> float: ...

class DeadCounts:
    def __init__(self, skips: int) -> None: ...

class Segment:
    streams: dict[str, Stream]
    dead_counts: DeadCounts | None
    def __init__(self, shape: _Shape, streams: dict[str, Stream], dead_counts: DeadCounts | None = None) -> None: ...
