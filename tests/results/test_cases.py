"""Small cases whose answers can be worked out by hand."""

import json
import math
import pickle
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pytest

from diskbm25.query import Phrase

from .random_results import with_types


def order(reader, **how):
    return list(map(int, reader.search("acorn", 100, **how).ids))


def facet(reader, edges=None, **options):
    return list(reader.facets("acorn", {"key": edges}, **options)["key"].items())


def test_a_facet_counts_only_the_living(make_index):
    index = make_index(filters={"tags": str})
    index.add([{"id": n, "text": "acorn", "tags": tag} for n, tag in enumerate(["oak", "oak", "oak", "yew"])])
    index.delete([0, 3])
    index.add([{"id": 1, "text": "acorn", "tags": "ash"}])
    for query in "acorn", None, Phrase("acorn"):
        assert index.facets(query, "tags") == {"tags": {"ash": 1, "oak": 1}}


def test_a_tag_added_over_three_commits_is_listed_once(make_index):
    index = make_index(filters={"tags": str})
    for id, count in enumerate([30, 5, 1]):
        index.add({"id": f"{id}.{n}", "text": "acorn", "tags": "oak"} for n in range(count))
    assert index.stats().segments == 3
    assert index.facets("acorn", ["tags"]) == {"tags": {"oak": 36}}
    assert index.count("acorn", group_by="tags") == len(index.search("acorn", group_by="tags")) == 1


def test_no_value_is_last_both_ways(holding):
    reader = holding(int, [1990, None, 2000, []])
    assert (order(reader, sort="key"), order(reader, sort="-key")) == ([0, 2, 1, 3], [2, 0, 1, 3])


def test_a_list_sorts_by_its_nearer_end_and_groups_by_its_least(holding):
    reader = holding(int, [5, [9, 1], [1, 7], None, None, 9])
    assert (order(reader, sort="key"), order(reader, sort="-key")) == ([1, 2, 0, 5, 3, 4], [1, 5, 2, 0, 3, 4])
    assert order(reader, group_by="key") == [0, 1, 3, 4, 5]
    assert order(reader, group_by="key", sort="-key") == [1, 5, 0, 3, 4]
    assert reader.count("acorn", group_by="key") == 5


def test_ties_go_by_score_and_a_group_shows_its_first_hit(make_index):
    index = make_index(filters={"shop": str, "price": int})
    rows = [("oak elm", "a", 5), ("oak oak", "a", 9), ("oak elm", "b", 9), ("oak oak", "b", 5), ("oak oak", "c", 5)]
    index.add({"id": n, "text": text, "shop": shop, "price": price} for n, (text, shop, price) in enumerate(rows))
    assert index.search("oak", sort="price").ids == ["3", "4", "0", "1", "2"]
    assert index.search(None, sort=("price", "-shop")).ids == ["4", "3", "0", "2", "1"]
    assert index.search("oak", group_by="shop").ids == ["1", "3", "4"]
    hits = index.search("oak", group_by="shop", sort="-price")
    assert [hit.document for hit in hits] == [index.get(id) for id in (1, 2, 4)]
    assert hits.scores == index.score("oak", [1, 2, 4])


@pytest.mark.parametrize("sort", [None, "-size"])
def test_paging_gives_each_group_once_when_one_holds_the_best_hits(make_index, sort):
    index = make_index(filters={"path": str, "size": int}, store=False)
    index.add({"id": f"other {n}", "text": "oak elm", "path": f"file {n}", "size": 1} for n in range(1499))
    index.add({"id": f"best {n}", "text": "oak oak", "path": "best", "size": 2} for n in range(1000))
    pages = [index.search("oak", 100, offset=offset, group_by="path", sort=sort) for offset in range(0, 1600, 100)]
    assert [id for page in pages for id in page.ids] == ["best 0", *(f"other {n}" for n in range(1499))]
    assert index.count("oak", group_by="path") == 1500


def test_similar_leaves_out_the_document_and_not_its_group(holding):
    assert holding(str, ["a", "a", "b", "b"]).similar(0, group_by="key").ids == ["1", "2"]


def test_the_commonest_come_first_and_ties_go_by_value(holding):
    reader = holding(str, [["b", "b", "b"], ["d", "c"], "a", ["c", "d"], None, "d"])
    assert facet(reader) == [("d", 3), ("c", 2), ("a", 1), ("b", 1)]
    assert facet(reader, limit=3) == [("d", 3), ("c", 2), ("a", 1)]
    assert facet(reader, where={"key": "c"}) == [("c", 2), ("d", 2)]


def test_the_commonest_need_not_lead_any_part(holding):
    assert facet(holding(str, [*"aaaccbbbcc"]), limit=1) == [("c", 4)]


def test_twenty_values_unless_told(holding):
    assert facet(holding(int, range(30))) == [(n, 1) for n in range(20)]


def test_every_range_is_listed_and_counts_a_document_once(holding):
    reader = holding(float, [-1, 0, [1, 2, 3], 10, [5, 50], 1000, [-5, 5000], None])
    for edges in [0, 10, 100, 1000], (0.0, 10.0, 100.0, 1000.0), np.array([0, 10, 100, 1000]):
        assert facet(reader, edges, limit=1) == [(0, 3), (10, 2), (100, 0)]


def test_a_query_with_no_matches(holding):
    reader = holding(int, [1, 2])
    for query in "absent", "", "the":
        assert reader.search(query, sort="key") == reader.search(query, group_by="key") == []
        assert reader.count(query, group_by="key") == 0
        assert reader.facets(query, "key") == {"key": {}}
        assert reader.facets(query, {"key": [0, 5]}) == {"key": {0: 0}}


def test_an_empty_index(holding):
    reader = holding(int, [])
    assert reader.search(None, sort="key", group_by="key") == []
    assert reader.count(None, group_by="key") == 0
    assert reader.facets(None, {"key": [0, 5]}) == {"key": {0: 0}}


def test_pages_past_any_size(holding):
    reader = holding(int, [2, 1, 1])
    for how, expected in ({"sort": "key"}, ["1", "2", "0"]), ({"group_by": "key"}, ["0", "1"]):
        assert reader.search("acorn", 10**30, **how).ids == expected
        assert reader.search("acorn", offset=10**30, **how) == []
    assert facet(reader, limit=10**30) == [(1, 2), (2, 1)]


@pytest.mark.parametrize(
    ("kind", "written", "returned"),
    [
        (int, 2020.0, 2020),
        (float, 3, 3.0),
        (bool, np.True_, True),
        (str, "oak\ud800", "oak\ud800"),
        (date, "2024-05-31", date(2024, 5, 31)),
        (datetime, "2024-05-31T11:30:00+02:00", datetime(2024, 5, 31, 9, 30)),
        ("any", 3.0, 3),
        ("any", date(2024, 5, 31), date(2024, 5, 31)),
        ("any", 2**70 + 1, 2**70 + 1),
        ("any", datetime(2024, 5, 31, 1, tzinfo=timezone(timedelta(hours=2))), datetime(2024, 5, 30, 23)),
    ],
    ids=ascii,
)
def test_a_value_comes_back_in_a_form_that_filters(holding, kind, written, returned):
    reader = holding(kind, [written, None, written])
    assert with_types(facet(reader)) == with_types([(returned, 2)])
    assert reader.count("acorn", where={"key": returned}) == 2


def test_edges_are_spelt_as_a_filters_values_are(holding):
    reader = holding(date, ["2024-01-01", "2024-12-31", "2025-01-01"])
    assert facet(reader, ["2024-01-01", "2025-01-01"]) == [("2024-01-01", 2)]


def test_under_any_a_range_of_dates_takes_them_as_strings_too(holding):
    reader = holding("any", ["2024-03-01", date(2024, 3, 1), ["2024-05-01", date(2024, 6, 1)], date(2025, 1, 1), 7])
    assert facet(reader, ["2024-01-01", "2025-01-01", "2026-01-01"]) == [("2024-01-01", 3), ("2025-01-01", 1)]
    assert reader.count("acorn", where={"key": {"$gte": "2024-01-01", "$lt": "2025-01-01"}}) == 3


def test_kinds_under_any_go_from_truths_to_strings(holding):
    reader = holding("any", ["0", date(1900, 1, 1), 1.5, True, None, 1, False, 1.0])
    assert order(reader, sort="key") == [6, 3, 5, 7, 2, 1, 0, 4]
    assert order(reader, sort="-key") == [0, 1, 2, 5, 7, 3, 6, 4]
    assert order(reader, group_by="key") == [0, 1, 2, 3, 4, 5, 6]
    assert facet(reader, [-5, 1, 2]) == [(-5, 0), (1, 3)]


def test_a_snapshot_keeps_its_counts_and_its_filters(make_index):
    index = make_index(filters={"year": int})
    index.add({"id": n, "text": "acorn", "year": 2000 - n, "tag": "oak"} for n in range(3))
    with index.snapshot() as before:
        index.delete([0])
        index.reindex(filters={"tag": str})
        assert before.facets("acorn", "year") == {"year": {1998: 1, 1999: 1, 2000: 1}}
        assert before.search("acorn", sort="year").ids == ["2", "1", "0"]
    assert index.facets("acorn", "tag") == {"tag": {"oak": 2}}


def test_threads_change_nothing(make_index):
    index = make_index(filters={"year": int, "tag": str})
    index.add({"id": n, "text": f"w{n % 7} w{n % 11}", "year": n % 13, "tag": str(n % 17)} for n in range(500))
    queries, how = [f"w{n % 11} w{n % 3}" for n in range(100)], {"sort": "-year", "group_by": "tag"}
    assert index.search_many(queries, threads=3, **how) == [index.search(query, **how) for query in queries]


def test_hits_as_a_list(make_index):
    index = make_index(["oak elm", "oak oak"])
    hits = index.search("oak")
    expected = [{"id": id, "score": score, "document": index.get(id)} for id, score, _ in hits]
    assert json.loads(json.dumps(hits.to_list())) == pickle.loads(pickle.dumps(hits)).to_list() == expected
    assert index.search("oak", 1, documents=False).to_list() == [expected[0] | {"document": None}]
    assert index.search("absent").to_list() == []


def test_a_list_of_hits_has_only_what_json_has(make_index):
    index = make_index(fields=["text"])
    odd = {"day": date(2024, 5, 31), "raw": b"oak", "price": Decimal("1.50"), "pair": (1, math.nan), "far": math.inf}
    index.add([{"id": "a", "text": "oak", "nested": [odd]}])
    [hit] = index.search("oak").to_list()
    assert json.loads(json.dumps(hit, allow_nan=False)) == hit
    assert hit["document"]["nested"] == [
        {"day": "2024-05-31", "raw": "b2Fr", "price": "1.50", "pair": [1, None], "far": None}
    ]
