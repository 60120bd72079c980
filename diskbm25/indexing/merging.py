"""Which segments to merge, and the merge itself."""

from collections.abc import Iterable, Sequence

from .. import tuning
from ..errors import UnsupportedFormat
from ..kernel.writing.merger import Merger
from ..storage.manifest import SegmentInfo
from ..storage.segment import OpenSegment
from .output import STREAMS, SegmentOutput
from .tombstones import EditedSegment


def next_merge(segments: Sequence[EditedSegment]) -> slice | None:
    """Chooses the segments to merge next, if any. Only neighbours merge, since ties go by the order of adding.

    A segment is merged with all that follow it once together they are `merge_ratio` times its size. So sizes fall
    geometrically, and a document is rewritten a logarithmic number of times.
    """
    following = sum(segment.info.live for segment in segments)
    for position, segment in enumerate(segments):
        if following >= tuning.merge_ratio * segment.info.live:
            return slice(position, len(segments))
        if segment.is_wasteful:
            return slice(position, position + 1)
        following -= segment.info.live
    return None


def require_known_streams(segments: Iterable[SegmentInfo]) -> None:
    """A later release may add a stream that reads can do without. Rewriting the segment here would lose it."""
    if unknown := {name for info in segments for name in info.streams} - STREAMS:
        raise UnsupportedFormat(
            f"the index has the stream {min(unknown)!r}, which this release lacks; upgrade diskbm25"
        )


def merge_segments(sources: Sequence[OpenSegment], output: SegmentOutput, average_length: float) -> SegmentInfo:
    require_known_streams(source.info for source in sources)
    longest = max(256 ** (1 << source.info.length_shift) - 1 for source in sources)
    encoder = output.encoder(longest, average_length)
    Merger(source.kernel for source in sources).write(encoder, output.ids, output.filters)
    for source in sources:
        if output.documents is not None and source.documents is not None:
            output.documents.copy(source.documents, source.live(), source.dead())
    infos = [source.info for source in sources]
    field_lengths = list(map(sum, zip(*(info.field_lengths for info in infos), strict=False)))
    return output.close(sum(info.live for info in infos), sum(info.live_length for info in infos), field_lengths)
