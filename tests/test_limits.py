"""Each limit is stated, lets in what reaches it, and refuses what passes it."""

import re
from functools import reduce
from pathlib import Path

import pytest

from diskbm25 import Index, InvalidArgument, InvalidDocument, Tokens, limits


def test_the_docs_state_every_limit():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text(encoding="utf-8")
    stated = {name: value for value, name in re.findall(r"\| ([^|]+) \| `([A-Z_]+)` \|$", page, re.MULTILINE)}
    actual = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert stated.keys() == actual.keys()
    for name, value in actual.items():
        numbers = tuple(float(number.replace(",", "")) for number in stated[name].split(" to "))
        assert numbers == (value if isinstance(value, tuple) else (value,))


def nested(depth):
    return reduce(lambda inner, _: {"$or": [inner]}, range(depth - 1), {"tag": "a"})


SEARCHES = {
    "QUERY_CHARACTERS": lambda n: {"query": " " * n},
    "QUERY_TERMS": lambda n: {"query": Tokens(map(str, range(n)))},
    "FILTER_DEPTH": lambda n: {"query": "oak", "where": nested(n)},
    "FILTER_CONDITIONS": lambda n: {"query": "oak", "where": {"$or": [{"tag": "a"}] * n}},
    "FILTER_VALUES": lambda n: {"query": "oak", "where": {"tag": {"$in": ["a"] * n}}},
    "PARAMETER": lambda n: {"query": "oak", "k1": n},
}


@pytest.mark.parametrize("name", SEARCHES)
def test_limits_of_a_search(make_index, name):
    index, most = make_index(["oak"], filters={"tag": str}), int(getattr(limits, name))
    index.search(**SEARCHES[name](most))
    with pytest.raises(InvalidArgument, match=f"{most:,}|{most}"):
        index.search(**SEARCHES[name](most + 1))


def test_a_huge_filter_is_refused_before_it_is_walked(make_index):
    index, endless = make_index(filters={"tag": str}), {}
    endless["$and"] = [endless]
    doubling = reduce(lambda inner, _: {"$or": [inner, inner]}, range(31), {})
    for where in (endless, doubling, {"tag": {"$in": range(10**15)}}):
        with pytest.raises(InvalidArgument, match="over"):
            index.search("oak", where=where)


@pytest.mark.parametrize("weight", [1e-7, 1e7])
def test_query_weights(forest, weight):
    with pytest.raises(InvalidArgument, match="weight"):
        forest.search({"oak": weight})


DOCUMENTS = {
    "ID_BYTES": lambda n: {"id": "x" * n, "text": ""},
    "DOCUMENT_CHARACTERS": lambda n: {"id": "a", "text": " " * n},
    "STORED_BYTES": lambda n: {"id": "a", "text": "", "blob": bytes(n)},
    "FILTER_ROW_BYTES": lambda n: {"id": "a", "text": "", "tag": "x" * n},
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_limits_of_a_document(make_index, name):
    index, most = make_index(filters={"tag": str}), getattr(limits, name)
    with pytest.raises(InvalidDocument, match=f"{most:,}"):
        index.add([{"id": "good", "text": "oak"}, DOCUMENTS[name](most + 1)])
    assert len(index) == 0
    assert index.add([DOCUMENTS[name](most - 32)]) == 1  # less room for the rest of the document


def test_limits_of_an_index(forest, monkeypatch):
    with pytest.raises(InvalidArgument, match=f"{limits.RECORD_BYTES:,}"), forest.writer() as writer:
        writer.set_record("big", bytes(limits.RECORD_BYTES))
    monkeypatch.setattr(limits, "DOCUMENTS", 3)
    with pytest.raises(ValueError, match="3 documents"):
        forest.add([{"id": "fourth", "text": "oak"}])
    assert len(forest) == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fields": {"text": limits.FIELD_WEIGHT + 1}}, "1 to 100"),
        ({"fields": {"text": 1.5}}, "whole number"),
        ({"fields": []}, "one or more"),
        ({"fields": None}, "one or more"),
        ({"fields": [["text"]]}, "one or more"),
        ({"language": "chinese"}, "work under any"),
        ({"filters": ["year"]}, "map keys to types"),
        ({"filters": {"year": list}}, "choose from str"),
        ({"filters": {"$or": int}}, "does not start"),
        ({"stop_words": "the"}, "list of words"),
        ({"stop_words": False}, "list of words"),
        ({"analyzer": "english"}, "function"),
        ({"analyzer": str.split, "stop_words": ["a"]}, "all of the analysis"),
        ({"b": 2}, "0 to 1"),
    ],
)
def test_bad_settings_create_nothing(tmp_path, settings, message):
    with pytest.raises(InvalidArgument, match=message):
        Index.create(tmp_path / "index", **settings)
    assert not list(tmp_path.iterdir())
