"""Filter values as people give them. tests/search/test_features.py checks the operators against the oracle."""

from datetime import date, datetime, timezone

import numpy as np
import pytest

from diskbm25 import InvalidArgument, InvalidDocument

from .support import numbered

FILTERS = {"year": int, "price": float, "tags": str, "open": bool, "day": date, "at": datetime}


def test_a_filter_comes_before_the_top_k_and_changes_no_score(make_index):
    index = make_index(filters={"tenant": "str"})
    index.add({**document, "tenant": "B"} for document in numbered(["oak oak"] * 50))
    index.add([{"id": "a", "text": "oak elm fir", "tenant": "A"}])
    assert index.search("oak", 1, where={"tenant": "A"}) == index.search("oak", 51)[-1:]


@pytest.mark.parametrize(
    ("key", "written", "asked"),
    [
        ("year", 2020.0, np.int64(2020)),
        ("year", np.array([1, 2020]), {"$in": range(2000, 2030)}),
        ("year", float("nan"), None),
        ("price", [np.float32("nan")], {"$exists": False}),
        ("price", 3, 3.0),
        ("tags", {"a", "b"}, {"$in": {"b": 1}.keys()}),
        ("open", np.True_, True),
        ("day", "2024-05-31", date(2024, 5, 31)),
        ("day", datetime(2024, 5, 31, 23), "2024-05-31"),
        ("at", "2024-05-31T11:30:00+02:00", "2024-05-31T09:30:00Z"),
        ("at", date(2024, 5, 31), datetime(2024, 5, 31, tzinfo=timezone.utc)),
    ],
)
def test_spellings_of_one_value(make_index, key, written, asked):
    index = make_index(filters=FILTERS)
    other = {"year": 1, "price": 1, "tags": "", "open": False, "day": date.min, "at": datetime.min}
    index.add([{"id": "other", "text": "oak", **other}, {"id": "this", "text": "oak", key: written}])
    assert index.search("oak", where={key: asked}).ids == ["this"]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"yaer": 1}, r"'yaer' is not a declared filter; use .*year \(int\)"),
        ({"year": "2020"}, "'year' takes a whole number"),
        ({"year": True}, "whole number"),
        ({"year": {"$gt": 2**63}}, "64 bits"),
        ({"price": float("nan")}, "a number"),
        ({"open": 1}, "true or false"),
        ({"day": "31/05/2024"}, "such as 2024-05-31"),
        ({"tags": ["a", "b"]}, r'use \{"\$in"'),
        ({"tags": {"$in": "ab"}}, "takes a list"),
        ({"tags": {"$regex": "a"}}, r"not an operator; use \$eq"),
        ({"tags": {"$exists": "no"}}, "true or false"),
        ({"$or": []}, "one or more"),
        ("year > 1", "a mapping"),
    ],
)
def test_a_bad_filter_says_what_is_allowed(make_index, where, message):
    with pytest.raises(InvalidArgument, match=message):
        make_index(filters=FILTERS).search("oak", where=where)


@pytest.mark.parametrize("value", ["2020", [np.array([1, 2])], 1.5])
def test_a_bad_value_names_its_document(make_index, value):
    with pytest.raises(InvalidDocument, match="document 'a': filter 'year'"):
        make_index(filters=FILTERS).add([{"id": "a", "text": "oak", "year": value}])


def test_an_index_without_filters(forest):
    assert forest.search("oak", where={}).ids == ["0"]
    assert list(forest.ids({})) == ["0", "1", "2"]
    for where in ({"year": 1}, {"$and": [{}]}):
        with pytest.raises(InvalidArgument, match="no filters"):
            forest.search("oak", where=where)
