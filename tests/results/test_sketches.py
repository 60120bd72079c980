"""Sketches only save reading rows, so a segment that has them answers as brute force does."""

import random
from bisect import bisect_right
from collections import Counter

import pytest

from ..format import decoder

SIZE = 3000
COLUMNS = {
    "few": lambda rng: rng.choice(["ash", "elm", "oak", "", "oak\0"]),
    "many": lambda rng: f"{rng.randrange(2000):04}",
    "skewed": lambda rng: "0500" if rng.random() < 0.6 else f"{rng.randrange(1000):04}",
    "long": lambda rng: "x" * rng.choice([125, 126, 127, 128]) + rng.choice(["", "a", "b"]),
}


def documents(column):
    rng = random.Random(column)
    for number in range(SIZE):
        values = [COLUMNS[column](rng) for _ in range(rng.choice([0, 1, 1, 1, 1, 1, 1, 2]))]
        yield {"id": str(number), "text": rng.choice(["oak", "elm", "ash"]), "key": values}


@pytest.mark.parametrize("column", COLUMNS)
def test_answers_are_those_of_brute_force(make_index, column):
    index = make_index(filters={"key": str})
    index.add(documents(column))
    index.delete(map(str, range(0, SIZE, 7)))
    live = [each for each in documents(column) if int(each["id"]) % 7]
    for query, found in (None, live), ("oak", [each for each in live if each["text"] == "oak"]):
        valued = [each for each in found if each["key"]]
        rising = sorted(valued, key=lambda each: min(each["key"]))
        falling = sorted(valued, key=lambda each: max(each["key"]), reverse=True)
        for k in 1, 10, 300:
            assert index.search(query, k, sort="key").ids == [each["id"] for each in rising[:k]]
            assert index.search(query, k, sort="-key").ids == [each["id"] for each in falling[:k]]
        counts = Counter(value for each in found for value in set(each["key"]))
        assert index.facets(query, "key", limit=SIZE) == {"key": counts}
        edges = sorted(counts)[1 :: len(counts) // 3]
        by_range = Counter(at for each in found for at in {bisect_right(edges, value) for value in each["key"]})
        assert index.facets(query, {"key": [*edges, None]}) == {
            "key": {edge: by_range[at] for at, edge in enumerate(edges, 1)}
        }
        groups = len({min(each["key"]) for each in valued}) + len(found) - len(valued)
        assert index.count(query, group_by="key") == groups


@pytest.mark.parametrize("column", COLUMNS)
def test_the_bytes_are_those_of_the_format(make_index, column):
    index = make_index(filters={"any": "any", "key": str})
    index.add(documents(column))
    index.close()
    [(shape, streams)] = decoder.read_segments(decoder.read_values(index.path))
    codes, ranges = decoder.sketch(shape, streams, 1)
    edges = [edge for edge, _ in ranges]
    assert "sketch.0" not in streams and edges == sorted(set(edges))
    assert 100 < len(ranges) < 255 if column == "many" else ranges
    assert all(is_exact for _, is_exact in ranges) == (column == "few")
    for code, document in zip(codes, documents(column), strict=True):
        places = [bisect_right(edges, value.encode()) for value in document["key"]]
        assert code == (255 if len(places) > 1 else sum(places))
        for place, value in zip(places, document["key"], strict=True):
            assert place and ranges[place - 1] in ((value.encode(), True), (edges[place - 1], False))


@pytest.mark.parametrize(("kind", "values"), [(int, [3, 12, 2**63 - 1]), ("any", [3, 12.5, 1e300, "a", True])])
@pytest.mark.parametrize("last", [None, float("inf")])
def test_the_last_range_may_be_open(make_index, kind, values, last):
    index = make_index(filters={"price": kind})
    index.add({"id": number, "text": "oak", "price": value} for number, value in enumerate(values))
    assert index.facets("oak", {"price": [0, 10, last]}) == {"price": {0: 1, 10: 2}}
