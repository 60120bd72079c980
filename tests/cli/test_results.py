"""Sorting, groups, facets, and searching with no query."""

import pytest

from .conftest import write_lines

GOODS = [
    {"id": "a", "text": "oak chair", "brand": "007", "price": 9.5, "added": "2024-01-05", "meta": {"size": 2}},
    {"id": "b", "text": "oak oak table", "brand": "elm", "price": 80, "added": "2025-03-01", "meta": {"size": 12}},
    {"id": "c", "text": "pine table", "brand": "elm", "price": 10, "added": "2024-06-30", "tags": ["x\ty", "z"]},
    {"id": "d", "text": "oak shelf", "sale": True},
]
FILTERS = "brand:str,price:float,added:date,tags:str,sale:bool,meta.*:any"


@pytest.fixture
def shop(cli):
    assert cli("index", "shop", write_lines("in", *GOODS), "--fields", "text", "--filters", FILTERS).status == 0
    return lambda verb, *arguments: cli(verb, "shop", *arguments)


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        ("--all", "abcd"),
        ("--all --sort -price", "bcad"),
        ("--all --sort=-brand,price", "cbad"),
        ("--all --sort -brand --sort price -k 2 --offset 1", "ba"),
        ("oak --sort -meta.size", "bad"),
        ("table --group-by brand", "c"),
        ("table --group-by brand --sort -price", "b"),
    ],
)
def test_hits_are_sorted_and_grouped(shop, arguments, ids):
    assert [hit["id"] for hit in shop("search", *arguments.split(), "--json").json["hits"]] == list(ids)


def test_hits_show_their_text_and_the_values_that_placed_them(shop):
    assert shop("search", "--all", "--sort", "tags,-meta.size", "--group-by", "sale", "--ids", "b,c,d").out == (
        "1\tc\t0.0000\tpine table\ttags=x\\ty,z\tmeta.size=\tsale=\n"
        "2\tb\t0.0000\toak oak table\ttags=\tmeta.size=12\tsale=\n"
        "3\td\t0.0000\toak shelf\ttags=\tmeta.size=\tsale=true\n"
    )


def test_a_terminal_is_shown_scores_only_if_there_are_any(shop, monkeypatch):
    monkeypatch.setattr("diskbm25.cli.hits.on_terminal", lambda: True)
    monkeypatch.setenv("NO_COLOR", "1")
    assert shop("search", "--all", "--sort", "price", "-k", 1).out == " 1. a  price=9.5\n    oak chair\n"
    assert shop("search", "chair", "--sort", "price").out.startswith(" 1. a  price=9.5  1.")


def test_documents_and_groups_are_counted(shop):
    calls = ["--all"], ["--all", "--group-by", "brand"], ["table", "--group-by", "brand"], ["--all", "--exclude", "oak"]
    assert [shop("count", *call).out for call in calls] == ["4\n", "3\n", "1\n", "1\n"]


@pytest.mark.parametrize(
    ("key", "counts"),
    [
        ("brand", [("elm", 2), ("007", 1)]),
        ("sale", [(True, 1)]),
        ("price=0,10,99.5", [(0, 1), (10, 2)]),
        ("price = -inf, 10, inf", [(None, 1), (10, 2)]),
        ("brand=007,1,z", [("007", 1), ("1", 2)]),
        ("added=2024-01-01,2025-01-01,2026-01-01", [("2024-01-01", 2), ("2025-01-01", 1)]),
        ("meta.size=2,10,20", [(2, 1), (10, 1)]),
    ],
)
def test_facets_type_their_values_and_edges(shop, key, counts):
    [found] = shop("facets", "--all", key, "--json").json["facets"].values()
    assert found == [{"value": value, "count": count} for value, count in counts]


def test_facets_are_rows_in_a_pipe(shop):
    assert shop("facets", "pine table", "brand", "tags", "--limit", 1).out == "brand\telm\t2\ntags\tx\\ty\t1\n"
    assert shop("facets", "absent", "brand") == (0, "", "No values.\n")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("search oak --all", 2, "leave out it or the query"),
        ("count --all --term oak:2", 2, "leave out it or the query"),
        ("count", 2, "give --all"),
        ("search --all --queries in", 2, "either a query or --queries"),
        ("search --queries in --sort price", 2, "add --json"),
        ("search oak --sort colour", 1, "colour"),
        ("count oak --group-by colour", 1, "colour"),
        ("facets brand", 2, "Missing argument 'KEY'"),
        ("facets --all colour", 1, "colour"),
        ("facets --all price price=0,1", 2, "two ways"),
        ("facets --all price=0,cheap", 1, "takes a number"),
        ("facets --all price=", 1, "edges"),
        ("facets --all brand --limit -1", 1, "limit"),
    ],
)
def test_mistakes_name_their_cause(shop, arguments, status, cause):
    done = shop(*arguments.split())
    assert (done.status, done.out, cause in done.err) == (status, "", True), done.err
