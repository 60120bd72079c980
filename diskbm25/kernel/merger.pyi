from collections.abc import Iterable

from .encoder import Encoder
from .rows import RowWriter
from .segment import Segment

class Merger:
    def __init__(self, segments: Iterable[Segment]) -> None: ...
    def write(self, encoder: Encoder, ids: RowWriter, filters: RowWriter | None) -> None: ...
