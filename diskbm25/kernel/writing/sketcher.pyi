from ..base.streams import Sink
from ..segments.reader import SegmentReader

def write_sketches(reader: SegmentReader, sinks: dict[int, Sink]) -> None: ...
