"""Hits in the order of their filter values, and one hit for each group."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ..kernel.collecting.ordering import Ordering
from ..kernel.ranking.query import Query as KernelQuery
from ..schema.schema import Schema
from ..storage.segment import View
from .collectors import TopK, stored
from .hits import Documents, Hit, Hits

Place = tuple[bytes, bytes | None]  # A hit's bytes that sort as it does, and its group if it has a value.


class Ordered(TopK):
    """The first `k` hits after `offset`, by the `sort` keys and then by score, one for each value of `group_by`."""

    def __init__(
        self, k: int, offset: int, documents: bool, sort: tuple[str, ...], group_by: str | None, without: bytes | None
    ) -> None:
        super().__init__(k, offset, documents)
        self.sort, self.group_by, self.without = sort, group_by, without

    def attach(self, query: KernelQuery, view: View, schema: Schema) -> None:
        sort = tuple((schema.column(key.removeprefix("-"), "sort").for_kernel, key[:1] == "-") for key in self.sort)
        group_by = None if self.group_by is None else schema.column(self.group_by, "group_by").for_kernel
        query.keep_best(self.k, self.offset, Ordering(self.offset + self.k, sort, group_by, self._left_out(view)))
        query.expects_documents = self.documents

    def _left_out(self, view: View) -> int:
        if self.without is None or (place := view.finder()(self.without)) is None:
            return -1
        return sum(segment.info.documents for segment in view.segments[: place[0]]) + place[1]

    def for_shard(self) -> "Ordered":
        """A group's first hit in the whole is among its own shard's first groups, so no shard need give more."""
        return _OfShard(self.k and self.offset + self.k, 0, self.documents, self.sort, self.group_by, self.without)

    def merge(self, parts: Sequence[Any]) -> Hits:
        return Hits.of(list(islice(_first_of_each_group(parts), self.offset, self.offset + self.k)))


class _PlacedHits(Hits):
    __slots__ = ("places",)

    def __init__(self, ids: bytes, scores: bytes, documents: Documents | None, places: list[Place]) -> None:
        super().__init__(ids, scores, documents)
        self.places = places

    def __reduce__(self) -> tuple[Any, ...]:
        return _PlacedHits, (self._ids, self._scores, self._documents, self.places)


class _OfShard(Ordered):
    def result(self, view: View, query: KernelQuery) -> Hits:
        return _PlacedHits(*query.hits(), stored(view, query) if self.documents else None, query.collector.places())


def _first_of_each_group(parts: Sequence[_PlacedHits]) -> Iterator[Hit]:
    """The merge is stable, so hits with equal places stay in shard order."""
    shown = set()
    placed = [zip(part.places, part, strict=True) for part in parts]
    for (_, group), hit in heapq.merge(*placed, key=lambda pair: pair[0][0]):
        if group is None or group not in shown:
            shown.add(group)
            yield hit
