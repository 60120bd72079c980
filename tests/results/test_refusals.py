"""What cannot be sorted, grouped or counted is refused with its reason, whether or not anything matches."""

import math
from itertools import count, repeat

import pytest

from diskbm25 import InvalidArgument, limits

ASKS = {
    "sort": lambda reader, query, key: reader.search(query, sort=key),
    "sort, many": lambda reader, query, key: reader.search_many([query], sort=["key", key]),
    "sort, no hits asked for": lambda reader, query, key: reader.search(query, 0, sort=key),
    "group_by": lambda reader, query, key: reader.search(query, group_by=key),
    "count": lambda reader, query, key: reader.count(query, group_by=key),
    "facets": lambda reader, query, key: reader.facets(query, key),
    "facets, many": lambda reader, query, key: reader.facets(query, ["key", key]),
}


@pytest.mark.parametrize("ask", ASKS.values(), ids=ASKS)
def test_an_unknown_key_is_named_beside_the_known(holding, ask):
    for reader in holding(int, [1, 2]), holding(int, []):
        for query in "acorn", "absent", "", None:
            for key in "kye", "text", "":
                with pytest.raises(InvalidArgument, match=rf"{key!r}.*key \(int\)"):
                    ask(reader, query, key)


@pytest.mark.parametrize("ask", ASKS.values(), ids=ASKS)
def test_a_key_is_a_string(holding, ask):
    reader = holding("any", [1, 2])
    for key in 5, True, b"key", [5], [None], [["key"]]:
        with pytest.raises(InvalidArgument, match=r"sort|group_by|facets"):
            ask(reader, "acorn", key)


def test_an_index_without_filters(forest):
    for ask in ASKS.values():
        with pytest.raises(InvalidArgument, match="reindex"):
            ask(forest, "oak", "key")


def test_groups_have_one_key_and_sorting_has_an_order(holding):
    reader = holding(int, [1, 2])
    with pytest.raises(InvalidArgument, match="group_by"):
        reader.search("acorn", group_by=["key", "key"])
    with pytest.raises(InvalidArgument, match="sort"):
        reader.search("acorn", sort={"key": "descending"})


@pytest.mark.parametrize(
    ("kind", "edges", "message"),
    [
        (int, [], "edges"),
        (int, [1], "edges"),
        (int, [2, 1], "edges"),
        (int, [1, 1, 2], "edges"),
        (int, 5, "edges"),
        (str, "az", "edges"),
        (int, [0, "10"], "'key' takes a whole number"),
        (int, [None, 10], "key"),
        (float, [0, math.nan], "key"),
        ("any", [0, "a"], "edges"),
        ("any", [0, math.nan], "key"),
        ("any", [0, [1]], "key"),
    ],
)
def test_bad_edges(holding, kind, edges, message):
    with pytest.raises(InvalidArgument, match=message):
        holding(kind, []).facets("acorn", {"key": edges})


@pytest.mark.parametrize("limit", [-1, 1.5, "5"])
def test_a_bad_limit(holding, limit):
    with pytest.raises(InvalidArgument, match="limit"):
        holding(int, [1]).facets("acorn", "key", limit=limit)


def test_options_that_mean_nothing_there(holding):
    reader = holding(int, [1])
    with pytest.raises(TypeError, match="sort"):
        reader.count("acorn", sort="key")
    with pytest.raises(TypeError, match="sort"):
        reader.score("acorn", [0], sort="key")
    with pytest.raises(TypeError, match="group_by"):
        reader.facets("acorn", "key", group_by="key")


def test_a_facet_raises_past_its_limit_on_the_matches_values(holding, monkeypatch):
    """Neither of two shards is past the limit alone."""
    monkeypatch.setattr(limits, "FACET_VALUES", 10)
    reader = holding(int, range(11))
    for query in "acorn", None:
        with pytest.raises(InvalidArgument, match=r"(?=.*'key').*\b10\b"):
            reader.facets(query, "key", limit=1)
        assert reader.facets(query, "key", limit=1, where={"key": {"$gt": 0}}) == {"key": {1: 1}}
        assert reader.facets(query, {"key": [0, 100]}) == {"key": {0: 11}}


def test_counting_groups_has_a_limit_and_paging_through_them_has_none(holding, monkeypatch):
    monkeypatch.setattr(limits, "GROUPS", 10)
    reader = holding(int, range(11))
    with pytest.raises(InvalidArgument, match=r"(?=.*'key').*\b10\b"):
        reader.count("acorn", group_by="key")
    assert reader.count("acorn", group_by="key", where={"key": {"$gt": 0}}) == 10
    assert reader.search("acorn", 2, offset=9, group_by="key").ids == ["9", "10"]


def test_a_dict_cannot_hold_both_true_and_one(holding):
    reader = holding("any", [True, 1, 1])
    with pytest.raises(InvalidArgument, match="cannot tell apart"):
        reader.facets("acorn", "key")
    assert reader.facets("acorn", "key", where={"key": 1}) == {"key": {1: 2}}


def test_endless_keys_and_edges(holding):
    reader = holding(int, [1])
    with pytest.raises(InvalidArgument, match=f"{limits.FACETS} keys"):
        reader.facets("acorn", repeat("key"))
    with pytest.raises(InvalidArgument, match=f"{limits.FACET_EDGES:,} edges"):
        reader.facets("acorn", {"key": count()})
    with pytest.raises(InvalidArgument, match=str(limits.SORT_KEYS)):
        reader.search("acorn", sort=["key"] * (limits.SORT_KEYS + 1))


def test_the_dead_do_not_count_against_the_limits(make_index, monkeypatch):
    monkeypatch.setattr(limits, "FACET_VALUES", 10)
    monkeypatch.setattr(limits, "GROUPS", 10)
    index = make_index(filters={"key": int})
    index.add({"id": n, "text": "acorn", "key": n} for n in range(12))
    index.delete([0, 1])
    assert index.stats().deleted == 2
    assert len(index.facets(None, "key")["key"]) == index.count(None, group_by="key") == 10
