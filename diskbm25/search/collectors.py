"""What is kept of a query's matches. Each collector also knows how to put several shards' results together."""

from collections.abc import Sequence
from itertools import islice
from operator import attrgetter
from typing import Any, Protocol, TypeVar

from ..arguments import whole_number
from ..kernel.ranking.query import Query as KernelQuery
from ..query.request import Request
from ..schema.schema import Schema
from ..storage.segment import View
from .hits import Hits

Result = TypeVar("Result", covariant=True)


class Collector(Protocol[Result]):
    """What to keep of a query's matches, such as the best hits or a count."""

    def attach(self, query: KernelQuery, view: View, schema: Schema) -> None:
        """Tells a query, before it is run, what to keep."""

    def result(self, view: View, query: KernelQuery) -> Result:
        """Reads what a query has kept."""

    def for_shard(self) -> "Collector[Any]":
        """What to ask of each shard, so that `merge` has all that it needs."""

    def merge(self, parts: Sequence[Any]) -> Result:
        """What one index would give, from the results of its shards in order."""


class TopK:
    """The best `k` hits after the first `offset`, with their stored documents if asked."""

    __slots__ = ("documents", "k", "offset")

    def __init__(self, k: int, offset: int = 0, documents: bool = False) -> None:
        self.k, self.offset, self.documents = whole_number("k", k), whole_number("offset", offset), documents

    def attach(self, query: KernelQuery, view: View, schema: Schema) -> None:
        query.keep_best(self.k, self.offset)
        query.expects_documents = self.documents

    def result(self, view: View, query: KernelQuery) -> Hits:
        return Hits(*query.hits(), stored(view, query) if self.documents else None)

    def for_shard(self) -> "TopK":
        return TopK(self.k and self.offset + self.k, 0, self.documents)

    def merge(self, parts: Sequence[Hits]) -> Hits:
        """Merges the shards' hits by score. The merge is stable, so equal scores stay in shard order."""
        import heapq

        ranked = heapq.merge(*parts, key=attrgetter("score"), reverse=True)
        return Hits.of(list(islice(ranked, self.offset, self.offset + self.k)))


class Count:
    """How many documents match."""

    def attach(self, query: KernelQuery, view: View, schema: Schema) -> None:
        query.keep_count()

    def result(self, view: View, query: KernelQuery) -> int:
        return query.matches

    def for_shard(self) -> "Count":
        return self

    def merge(self, parts: Sequence[int]) -> int:
        return sum(parts)


def hits_for(request: Request | None, k: int, offset: int, documents: bool, without: bytes | None = None) -> TopK:
    """The collector of a search's hits. The document whose id is `without` takes no group's place."""
    if request is None or (request.sort is None and request.group_by is None):
        return TopK(k, offset, documents)
    from .ordering import Ordered

    return Ordered(k, offset, documents, request.sort or (), request.group_by, without)


def count_for(request: Request | None) -> Collector[int]:
    if request is None or request.group_by is None:
        return Count()
    from .facets import GroupCount

    return GroupCount(request.group_by)


def stored(view: View, query: KernelQuery) -> list[dict[str, Any]] | None:
    """Fetches the hits' stored documents, or gives None if the index stores none."""
    readers = [segment.documents for segment in view.segments if segment.documents is not None]
    return [readers[position].get(number) for position, number in query.places()] if readers else None
