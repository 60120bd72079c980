"""Several indexes into a new one. Documents are analysed again only where the sources' rules differ."""

import os
import shutil
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count, product
from typing import NamedTuple

from .. import system
from ..arguments import Path, memory_bytes
from ..errors import CorruptIndex, InvalidArgument, MixedRules, SettingsMismatch
from ..indexing.draft import Draft, drafting, require_capacity
from ..indexing.tombstones import EditedSegment
from ..kernel.base.guards import Together
from ..schema.comparison import analysis_differences, conflicts, listed, remedy
from ..schema.schema import Schema
from ..schema.settings import Settings, revised
from ..storage import files, keys, registry
from ..storage.environment import Environment, Pin
from ..storage.manifest import Manifest, SegmentInfo, first_values
from ..storage.pins import outlasting_growth
from ..storage.segment import OpenSegment
from .copies import backup
from .pages import check_readable_pages
from .reindex import reindex

FAN_IN = 32  # sources open at once: each takes five descriptors and a large map


class MergeReport(NamedTuple):
    """What a merge made.

    Attributes:
        documents: The documents in the new index.
        replaced: Those that were left out, because a later source has the same id.
    """

    documents: int
    replaced: int


def merge(sources: Iterable[Path], destination: Path, *, memory_mb: float = 256) -> MergeReport:
    """Make a new index that equals one build of the sources' documents, in the order given.

    The later source wins a repeated id, and a repeated record. If the sources' releases analyse text differently, the
    stored documents are analysed again under today's rules. Without stored documents the first source's rules are kept,
    and positions only if all have them. `MixedRules` warns of that.

    Args:
        sources: The paths of one or more indexes. They are only read, and may be in use.
        destination: A new or empty folder.
        memory_mb: As for `Index.writer`.

    Returns:
        How many documents were kept, and how many were replaced.

    Raises:
        SettingsMismatch: The sources differ by more than their release.
        IndexExists: The destination is taken.
    """
    paths = _source_paths(sources)
    memory = memory_bytes(memory_mb)
    return outlasting_growth(partial(_merge, paths, os.path.realpath(destination), memory))


def _merge(paths: list[str], target: str, memory: float) -> MergeReport:
    settings, stale = _common_settings(paths)
    with files.creating(target):
        parts = os.path.join(target, files.PARTS)
        renewed = {
            path: _renewed(path, os.path.join(parts, f"renewed-{n}"), settings, memory) for n, path in enumerate(stale)
        }
        merged, report = _merge_in_passes([renewed.get(path, path) for path in paths], parts, settings, memory)
        system.replace(os.path.join(merged, files.DATA), os.path.join(target, files.UNFINISHED))
    return report


def _source_paths(sources: Iterable[Path]) -> list[str]:
    given = list(sources) if isinstance(sources, Iterable) and not isinstance(sources, str) else []
    if not given or not all(isinstance(path, str | os.PathLike) for path in given):
        raise InvalidArgument(f"merge takes a list of the paths of one or more indexes, not {sources!r:.80}")
    return [os.path.realpath(path) for path in given]


def _common_settings(paths: Sequence[str]) -> tuple[Settings, list[str]]:
    """The settings of the result, and the sources whose documents must be analysed again to fit them."""
    found = {}
    for path in paths:
        with registry.opened(path) as source:
            found[path] = source.settings()
        _require_settings(path, found[path], found[paths[0]], paths[0])
    first = found[paths[0]]
    odd = next((path for path in found if analysis_differences(first, found[path])), None)
    if odd is None and all(each.positions == first.positions for each in found.values()):
        return first, []
    if first.store and first.analyzer is None:
        chosen = [each.positions for each in found.values() if each.rules > 1]  # Format 1 had no choice.
        newest = revised(first, None, {"positions": any(chosen) or not chosen})
        stale = (
            path
            for path, each in found.items()
            if analysis_differences(newest, each) or each.positions < newest.positions
        )
        return newest, list(stale)
    if odd is None:
        lacking = next(path for path, each in found.items() if not each.positions)
        loss = f"{lacking} has no positions, and cannot be reindexed here. The result has none, so it finds no phrases"
    else:
        loss = (
            f"{odd} differs from {paths[0]} in {listed(analysis_differences(found[odd], first))}, and has no stored "
            "documents to reindex. The result keeps the first's rules, so its results may be inexact"
        )
    warnings.warn(loss, MixedRules, stacklevel=5)
    return first._replace(positions=all(each.positions for each in found.values())), []


def _require_settings(path: str, settings: Settings, wanted: Settings, whose: str) -> None:
    if differing := conflicts(settings, wanted):
        raise SettingsMismatch(f"{path} differs from {whose} in {listed(differing)}; {remedy(settings, wanted)}")


def _renewed(path: str, copy: str, settings: Settings, memory: float) -> str:
    """Copies a source, and reindexes the copy."""
    with registry.opened(path) as source:
        backup(source, copy)
    with registry.opened(copy) as environment, drafting(environment, None, memory) as draft:
        reindex(draft, Schema(path, settings, None), memory)
    return copy


def _merge_in_passes(paths: list[str], parts: str, settings: Settings, memory: float) -> tuple[str, MergeReport]:
    """Runs of neighbours become indexes under `parts`, and those are merged in turn until one is left."""
    replaced, names = 0, count()
    while True:
        runs = [paths[start : start + FAN_IN] for start in range(0, len(paths), FAN_IN)]
        paths = [os.path.join(parts, str(next(names))) for _ in runs]
        for run, part in zip(runs, paths, strict=True):
            report = _merge_run(run, part, settings, memory)
            replaced += report.replaced
            for used in run:
                if os.path.dirname(used) == parts:
                    shutil.rmtree(used)
        if len(paths) == 1:
            return paths[0], MergeReport(report.documents, replaced)


def _merge_run(paths: Sequence[str], destination: str, settings: Settings, memory: float) -> MergeReport:
    files.create(destination, first_values(settings))
    # The target is opened last, so that a fork pauses it after the sources.
    with _naming(paths), Together(map(registry.opened, paths)) as sources, registry.opened(destination) as target:
        distinct = registry.in_order(sources)
        with Together(source.pinned() for source in distinct) as pins:
            for source in sources:
                pin = pins[distinct.index(source)]
                _require_unchanged(source.path, pin.settings, settings)
                check_readable_pages(source, pin)
                _copy_records(source, pin, target)
            # Staying inside every source's gate keeps its map where the kernel's pointers expect it.
            with drafting(target, None, memory) as draft, Together(pin.reading() for pin in pins) as views:
                return _merge_segments([(source, views[distinct.index(source)].manifest) for source in sources], draft)


def _require_unchanged(path: str, settings: Settings, wanted: Settings) -> None:
    """A source may have been replaced or reindexed since the merge began."""
    _require_settings(path, settings, wanted, "the other sources")
    if settings.positions < wanted.positions or (wanted.store and analysis_differences(settings, wanted)):
        raise SettingsMismatch(f"{path} was reindexed during the merge; merge again")


def _merge_segments(sources: Sequence[tuple[Environment, Manifest]], draft: Draft) -> MergeReport:
    segments = _live_segments([(source, manifest.segments) for source, manifest in sources])
    documents = sum(segment.info.live for segment in segments)
    if documents:
        require_capacity(documents)
        draft.make_room(sum(segment.info.size for segment in segments))
        draft.append(draft.merged(segments, documents, sum(s.info.live_length for s in segments)))
    given = sum(info.live for _, manifest in sources for info in manifest.segments)
    return MergeReport(documents, given - documents)


def _copy_records(source: Environment, pin: Pin, target: Environment) -> None:
    for batch, size in files.batches(source.values(pin, keys.RECORDS)):
        if size:
            with drafting(target, None) as draft:
                draft.records.update(batch)


def _live_segments(sources: Sequence[tuple[Environment, Sequence[SegmentInfo]]]) -> list[OpenSegment]:
    """Opened afresh, so that every checksum is verified. Replaced documents get tombstones on the heap alone."""
    segments: list[EditedSegment] = []
    for source, infos in sources:
        own = [EditedSegment(info, source.store) for info in infos]
        for older, newer in product(segments, own):
            older.delete(older.open().reader().replaced_by(newer.open().reader()))
        segments += own
    return [segment.open() for segment in segments if segment.info.live]


@contextmanager
def _naming(paths: Sequence[str]) -> Iterator[None]:
    """The kernel does not know whose page it is reading."""
    try:
        yield
    except CorruptIndex as error:
        raise CorruptIndex(f"{error.args[0]}, in one of {', '.join(paths):.400} (`check` tells which)") from None
