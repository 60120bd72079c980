"""Seeded filter values and ways to collect them, and the comparison of a reader's answers with the oracle's."""

import math
from datetime import date, datetime, timedelta, timezone

from ..query.random_queries import Dice

FILTERS = {
    "year": int,
    "size": int,
    "price": float,
    "tags": str,
    "open": bool,
    "day": date,
    "at": datetime,
    "place.town": str,
    "meta.*": "any",
}
_EAST = timezone(timedelta(hours=3))
_STRINGS = ["", "o", "oak", "oak\0", "oak\0\0", "Oak", "ö", "\uffff", "\U0010ffff", "a long start 1", "a long start 2"]
_STRINGS += ["x" * 300, "x" * 300 + "y"]
_MOMENTS = [datetime.min, datetime(1969, 12, 31, 23, 59, 59, 999999), datetime(1970, 1, 1), date(2024, 5, 31)]
_MOMENTS += [datetime(2024, 5, 31, 3, tzinfo=_EAST), datetime(2024, 5, 31, 2, tzinfo=_EAST), datetime.max]
# There is no 0 or 1 here, since a dict cannot keep those apart from False and True.
_NUMBERS = [-math.inf, -(2**53) - 1, -1.5, 2, 2.0, 2.5, 2**53, 2**53 + 1, 2.0**53 + 2, 2**63 + 256, 1e300, math.inf]
VALUES = {
    "size": [-(2**63), -256, -1, 0, 1, 2, 2.0, 255, 256, 2**53 + 1, 2**63 - 1],
    "price": [-math.inf, -2.5, -0.0, 0.0, 5e-324, 0.1, 3, 3.0, 1e300, math.inf],
    "tags": _STRINGS,
    "open": [False, True],
    "day": [date.min, date(1969, 12, 31), date(1970, 1, 1), date(2024, 5, 31), datetime(2024, 5, 31, 23), date.max],
    "at": _MOMENTS,
    "place.town": _STRINGS[:6],
    "meta.a": [False, True, *_NUMBERS, *_MOMENTS[1:5], *_STRINGS[:4]],
    "meta.a.b": _NUMBERS,
    "meta.ab": _STRINGS,
}
KEYS = [*VALUES, "year", "meta.never"]
EDGES = {
    "year": [-1, 0, 1, 2, 3, 4],
    "size": [-(2**63), -1, 0, 2, 100, 256, 2**53 + 1, 2**63 - 1],
    "price": [-math.inf, -2.5, 0.0, 0.05, 3.0, 10.0, math.inf],
    "tags": ["", "b", "oak", "oak\0", "x" * 300 + "a", "\uffff"],
    "day": [date.min, date(1970, 1, 1), date(2024, 5, 31), date(2024, 6, 1), date.max],
    "at": [datetime.min, datetime(1970, 1, 1), datetime(2024, 5, 31), datetime.max],
    "meta.a": [-math.inf, 0, 2, 2.5, 2**53 + 1, math.inf],
    "meta.never": [0, 5, 10],
}


class ResultDice(Dice):
    """Each run has only some of the values, so that ties are common in some runs and rare in others."""

    def __init__(self, rng, fields):
        super().__init__(rng, fields)
        self.values = {key: rng.sample(values, rng.randint(2, len(values))) for key, values in VALUES.items()}

    def value(self, key):
        """None, one value, or a list that may be empty or repeat itself."""
        some = self.rng.choices([*self.values[key], None], k=self.rng.randrange(5))
        return self.rng.choice([None, some, some, *self.rng.choices(self.values[key], k=4)])

    def document(self, id):
        given = {key: self.value(key) for key in VALUES if self.rng.random() < 0.9}
        towns = [{"town": given.pop("place.town", None)}, {"town": self.value("place.town")}]
        meta = {key.removeprefix("meta."): given.pop(key) for key in list(given) if key.startswith("meta.")}
        return super().document(id) | given | {"place": self.rng.choice([towns, towns[0]]), "meta": meta}

    def query(self):
        return self.rng.choice([None, self.text(1, 4), super().query(), super().query()])


def random_arrangement(rng, keys):
    sort = [rng.choice(["", "-"]) + key for key in rng.sample(keys, min(len(keys), rng.choice([1, 1, 2, 3])))]
    by_sort, by_group = {"sort": rng.choice([sort, sort, sort[0]])}, {"group_by": rng.choice(keys)}
    return rng.choice([by_sort, by_sort, by_group, by_sort | by_group])


def random_facets(rng, keys, edges):
    def some_edges(key):
        if key not in edges or rng.random() < 0.5:
            return None
        return sorted(rng.sample(edges[key], rng.randint(2, len(edges[key]))))

    return {key: some_edges(key) for key in rng.sample(keys, rng.randint(1, min(len(keys), 3)))}


def with_types(pairs):
    return [(type(value), value, count) for value, count in pairs]


def verify_collectors(reader, catalogue, rng, query, keys, edges, formula=(), **narrowing):
    """Ties go by score to the bit, so the scores are those of the plain search, which the caller verifies."""
    options = {"documents": False, **dict(formula), **narrowing}
    everything = len(catalogue.documents) + 1
    scores = {hit.id: hit.score for hit in reader.search(query, everything, **options)}
    how, facets = random_arrangement(rng, keys), random_facets(rng, keys, edges)
    k, offset, limit = rng.choice([0, 1, 2, 3, 10]), rng.choice([0, 0, 1, 5]), rng.choice([1, 2, 5, 100])
    asked = f"{type(reader).__name__}: {query!r} with {options}"

    expected = [(id, scores[id]) for id in catalogue.order(scores, **how)]
    pages = [reader.search(query, everything, **how, **options)]
    pages += [reader.search(query, k, offset=offset, **how, **options)]
    pages += reader.search_many([query] * 2, k, offset=offset, **how, **options)
    found = [[(hit.id, hit.score) for hit in page] for page in pages]
    assert found == [expected, *[expected[offset : offset + k]] * 3], (asked, how, k, offset)
    if "group_by" in how:
        assert reader.count(query, group_by=how["group_by"], **narrowing) == len(expected), (asked, how)

    counted = reader.facets(query, facets, limit=limit, **narrowing)
    assert list(counted) == list(facets)
    for key, cuts in facets.items():
        right = catalogue.facet(scores, key, cuts, limit)
        assert with_types(counted[key].items()) == with_types(right), (asked, key, cuts, limit)
