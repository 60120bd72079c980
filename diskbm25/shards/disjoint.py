"""Checks that no two shards have the same id."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NoReturn

from ..errors import InvalidArgument
from ..reader import Snapshot
from ..search.collectors import TopK
from ..search.hits import Hits

_HASHES_PER_STEP = 1 << 20


def refuse_overlap(id: str, numbers: Sequence[int]) -> NoReturn:
    raise InvalidArgument(
        f"shards {numbers[0]} and {numbers[1]} both have the id {id!r:.80}, and their ids must be disjoint; "
        "delete it from one, or merge them"
    )


def require_distinct_hits(parts: Sequence[Hits], collector: TopK) -> None:
    """Refuses an id that two shards both gave. It looks only among one query's best hits, which costs little."""
    if len({id for hits in parts for id in hits.ids}) < sum(map(len, parts)):
        [(id, times)] = Counter(collector.for_shard().merge(parts).ids).most_common(1)
        if times > 1:
            refuse_overlap(id, [number for number, hits in enumerate(parts) if id in hits.ids])


def require_disjoint(shards: list[Snapshot]) -> None:
    suspects = _repeated_hashes(shards)
    holders: dict[str, int] = {}
    for number, shard in enumerate(shards if suspects else ()):
        for id in shard.ids():
            if hash(id) in suspects and holders.setdefault(id, number) != number:
                refuse_overlap(id, [holders[id], number])


def _repeated_hashes(shards: list[Snapshot]) -> set[int]:
    """Some of the hashes that several ids have, if any do. They are sorted in a file, to keep them off the heap."""
    import numpy

    with tempfile.TemporaryFile() as file:
        for shard in shards:
            unwritten = map(hash, shard.ids())
            while step := numpy.fromiter(islice(unwritten, _HASHES_PER_STEP), numpy.int64).tobytes():
                file.write(step)
        if not file.tell():
            return set()
        file.flush()
        hashes = numpy.memmap(file, numpy.int64)
        hashes.sort()
        repeated: set[int] = set()
        for start in range(0, len(hashes), _HASHES_PER_STEP):
            run = hashes[start : start + _HASHES_PER_STEP + 1]
            repeated.update(run[1:][run[1:] == run[:-1]].tolist())
            if len(repeated) >= _HASHES_PER_STEP:  # This is far more than chance gives, so an id is among them.
                break
        return repeated
