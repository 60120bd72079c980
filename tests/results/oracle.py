"""Sorting, groups and facets by brute force, from the manual's rules. It shares no code with the engine."""

import math
from collections import Counter
from datetime import date, datetime, time, timezone
from functools import partial
from itertools import pairwise


def listed(keys):
    return [] if keys is None else [keys] if isinstance(keys, str) else list(keys)


def reached(value, steps):
    """The plain values that a dotted name leads to. A key that is spelt with dots comes first."""
    if isinstance(value, list):
        return [found for item in value for found in reached(item, steps)]
    if not isinstance(value, dict):
        return [] if steps or value is None or value != value else [value]
    taken = next((n for n in range(len(steps), 0, -1) if ".".join(steps[:n]) in value), None)
    return [] if taken is None else reached(value[".".join(steps[:taken])], steps[taken:])


def as_returned(value, declared):
    """A value as it comes back from a filter that was declared with this type."""
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
        if declared is date:
            return moment.date()
        return moment.astimezone(timezone.utc).replace(tzinfo=None) if moment.tzinfo else moment
    if declared == "any":
        return int(value) if isinstance(value, float) and value.is_integer() else value
    return declared(value)


def ordered(value):
    """The value behind the rank of its kind, which also keeps True apart from 1."""
    kinds = [bool, int | float, date, str]
    return next(rank for rank, kind in enumerate(kinds) if isinstance(value, kind)), value


def as_dates(values):
    """Under a filter of type any, times are dates if all of them are midnights."""
    if any(isinstance(value, datetime) and value.time() != time() for value in values):
        return values
    return [value.date() if isinstance(value, datetime) else value for value in values]


class Catalogue:
    """The live documents by id, in the order of adding, and the index's `filters`."""

    def __init__(self, documents, filters):
        self.documents, self.filters = documents, filters

    def values(self, id, key):
        found = reached(self.documents[id], key.split("."))
        return {ordered(as_returned(value, self.filters.get(key, "any"))) for value in found}

    def group(self, id, key):
        return min(self.values(id, key), default=id)

    def order(self, scores, sort=None, group_by=None):
        """The ids of all hits. Each pass is stable, so the one that matters most comes last."""
        ids = sorted((id for id in self.documents if id in scores), key=lambda id: -scores[id])
        for key in reversed(listed(sort)):
            down, values = key.startswith("-"), partial(self.values, key=key.removeprefix("-"))
            deciding = {id: (max if down else min)(values(id)) for id in ids if values(id)}
            ids = sorted(deciding, key=deciding.get, reverse=down) + [id for id in ids if id not in deciding]
        if group_by is None:
            return ids
        firsts = {}
        for id in ids:
            firsts.setdefault(self.group(id, group_by), id)
        return list(firsts.values())

    def facet(self, ids, key, edges=None, limit=20):
        """Pairs of a value and its count, in order."""
        held, declared = [self.values(id, key) for id in ids], self.filters.get(key, "any")
        if edges is None:
            counts = Counter(value for values in held for value in values)
            commonest = sorted(counts, key=lambda value: (-counts[value], value))[:limit]
            shown = [value for _, value in commonest]
            return list(zip(as_dates(shown) if declared == "any" else shown, map(counts.get, commonest), strict=True))
        bounds = [ordered(as_returned(edge, declared)) for edge in edges]
        if edges[-1] == math.inf:  # It is past every value, infinity included.
            bounds[-1] += ("beyond",)
        return [
            (edge, sum(any(low <= value < high for value in values) for values in held))
            for edge, (low, high) in zip(edges[:-1], pairwise(bounds), strict=True)
        ]
