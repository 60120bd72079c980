"""Counts of a query's matches by their filter values: facets, and the number of groups."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from .. import limits
from ..arguments import whole_number
from ..errors import InvalidArgument
from ..kernel.collecting import tallies
from ..kernel.ranking.query import Query as KernelQuery
from ..schema.columns import Column
from ..schema.schema import Schema
from ..storage.segment import View
from ..values import brief, plain

FacetKeys = str | Iterable[str] | Mapping[str, Iterable[Any] | None]


class Tally(NamedTuple):
    """One facet's counts, by the bytes of each value or by the place of each range."""

    column: Column
    counts: dict[Any, int]


class Facets:
    """For each key, its `limit` commonest values among the matches, or each of its ranges."""

    def __init__(self, keys: FacetKeys, limit: int) -> None:
        self.edges, self.limit = _edges_by_key(keys), whole_number("limit", limit)

    def attach(self, query: KernelQuery, view: View, schema: Schema) -> None:
        columns, facets = [], []
        for key, edges in self.edges.items():
            columns.append(column := schema.column(key, "facets", edges))
            facets.append(tallies.Facet(column.for_kernel, tuple(column.edges(edges) if edges else ()), len(edges)))
        query.keep_count(tallies.Facets(facets, limits.FACET_VALUES, self._too_many, columns))

    def result(self, view: View, query: KernelQuery) -> list[Tally]:
        return [
            Tally(column, dict(enumerate(facet.ranges())) if self.edges[column.name] else facet.commonest(self.limit))
            for column, facet in zip(query.collector.columns, query.collector.facets, strict=True)
        ]

    def for_shard(self) -> "Facets":
        """A value that is rare in each shard may be the commonest of all, so each gives every value."""
        return Facets({key: edges or None for key, edges in self.edges.items()}, limits.FACET_VALUES)

    def merge(self, parts: Sequence[list[Tally]]) -> list[Tally]:
        merged, values = [], 0
        for shares in zip(*parts, strict=True):
            column, counts = shares[0].column, Counter[Any]()
            for share in shares:
                counts.update(share.counts)
            if self.edges[column.name]:
                merged.append(Tally(column, counts))
                continue
            if (values := values + len(counts)) > limits.FACET_VALUES:
                raise self._too_many()
            merged.append(Tally(column, dict(heapq.nsmallest(self.limit, counts.items(), key=_commonest_first))))
        return merged

    def named(self, found: list[Tally]) -> dict[str, dict[Any, int]]:
        """The counts under the values themselves, or under each range's lower edge as it was given."""
        facets = {}
        for column, counts in found:
            values = self.edges[column.name][:-1] or column.decode(counts)
            facets[column.name] = dict(zip(values, counts.values(), strict=True))
            if len(facets[column.name]) < len(counts):
                raise InvalidArgument(
                    f"{column.name!r} has both true or false and 1 or 0, which a dict cannot tell apart; "
                    "store one kind of value under it, or count each with where="
                )
        return facets

    def _too_many(self) -> InvalidArgument:
        keys = ", ".join(repr(key) for key, edges in self.edges.items() if not edges)
        return InvalidArgument(
            f"the matches have over {limits.FACET_VALUES:,} distinct values of {keys}; "
            "narrow the search, or count ranges of values"
        )


class GroupCount:
    """How many groups the matches make. A document with no value is a group of its own."""

    def __init__(self, key: str) -> None:
        self.key = key

    def attach(self, query: KernelQuery, view: View, schema: Schema) -> None:
        facet = tallies.Facet(schema.column(self.key, "group_by").for_kernel, as_groups=True)
        query.keep_count(tallies.Facets([facet], limits.GROUPS, partial(_too_many_groups, self.key)))

    def result(self, view: View, query: KernelQuery) -> Any:
        [groups] = query.collector.facets
        return groups.ungrouped + len(groups)

    def for_shard(self) -> "GroupCount":
        return _GroupsOfShard(self.key)

    def merge(self, parts: Sequence[tuple[int, list[bytes]]]) -> int:
        values = len({value for _, values in parts for value in values})
        if values > limits.GROUPS:
            raise _too_many_groups(self.key)
        return values + sum(ungrouped for ungrouped, _ in parts)


class _GroupsOfShard(GroupCount):
    def result(self, view: View, query: KernelQuery) -> tuple[int, list[bytes]]:
        [groups] = query.collector.facets
        return groups.ungrouped, list(groups.commonest(limits.GROUPS))


def _too_many_groups(key: str) -> InvalidArgument:
    return InvalidArgument(f"the matches have over {limits.GROUPS:,} distinct values of {key!r}; narrow the search")


def _commonest_first(item: tuple[bytes, int]) -> tuple[int, bytes]:
    return -item[1], item[0]


def _edges_by_key(keys: Any) -> dict[str, tuple[Any, ...]]:
    """Checks the `keys` of `facets`, and gives each one's edges. A key whose values are counted has none."""
    if isinstance(keys, str):
        return {keys: ()}
    names = list(islice(keys, limits.FACETS + 1)) if isinstance(keys, Iterable) else [keys]
    if not all(isinstance(name, str) for name in names):
        raise InvalidArgument(
            'facets takes filter keys, such as ["tags", "year"], or a mapping from each to None or to the edges of '
            f'ranges, such as {{"tags": None, "price": [0, 10, 100]}}, not {brief(keys)}'
        )
    if len(names) > limits.FACETS:
        raise InvalidArgument(f"facets has over {limits.FACETS} keys; ask for fewer at a time")
    return {name: _edges(name, keys[name]) if isinstance(keys, Mapping) else () for name in names}


def _edges(key: str, given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping | Set)
    edges = tuple(map(plain, islice(given, limits.FACET_EDGES + 1))) if is_list else ()
    if not 2 <= len(edges) <= limits.FACET_EDGES:
        raise InvalidArgument(
            f"the ranges of {key!r} take 2 to {limits.FACET_EDGES:,} edges, such as [0, 10, 100], not {brief(given)}"
        )
    return edges
