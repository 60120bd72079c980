from collections.abc import Iterable

from ..codec.rows import RowWriter
from ..segments.segment import Segment
from .encoder import Encoder

class Merger:
    def __init__(self, segments: Iterable[Segment]) -> None: ...
    def write(self, encoder: Encoder, ids: RowWriter, filters: RowWriter | None) -> None: ...
