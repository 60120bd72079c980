"""The routes and options that the page is built on: excerpts, marks and keys."""

from datetime import date

import pytest

from diskbm25 import Index
from diskbm25.server.edges import round_edges
from diskbm25.server.keys import surveyed

from .support import ok, refusal, search, serving

LONG = "Nothing here.\n" * 20_000 + "An 🦦 otter swims.\nThe otter dives."


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    filters = {"size": int, "*": "any"}
    with Index.create(tmp_path_factory.mktemp("excerpts"), fields=["title", "text"], filters=filters) as index:
        index.add({"id": "log.txt", "path": "log.txt", "line": 1, "title": "Otters", "text": LONG})
        index.add({"id": n, "text": "reed", "size": n, "more": {"wet": n % 2 == 0}, "code": f"c{n}"} for n in range(40))
    with serving(index.path) as client:
        yield client


def marked(excerpt):
    return [excerpt["text"][start:end] for start, end in excerpt["highlights"]]


def test_an_excerpt_reaches_a_late_match_and_replaces_its_field(client):
    [hit] = search(client, "otter", excerpts=True)["hits"]
    title, text = hit["excerpts"].values()
    assert (marked(title), marked(text), text["lines"]) == (["Otters"], ["otter", "otter"], [20_001, 20_002])
    assert text["text"] == LONG[text["start"] :] and len(text["text"]) <= 200 and not text["more"]
    assert hit["document"] == {"id": "log.txt", "path": "log.txt", "line": 1}
    assert list(search(client, "otter")["hits"][0]) == ["id", "score", "document", "snippet", "highlights"]


def test_marks_gives_whole_fields(client):
    text = ok(client.get("/api/marks", params={"id": "log.txt", "q": "div", "prefix": True}))["excerpts"]["text"]
    assert (text["text"], marked(text), text["lines"]) == (LONG, ["dives"], [20_002])
    assert "no document" in refusal(client.get("/api/marks?id=gone&q=otter"), 404)


def test_keys_are_those_declared_and_those_seen(client):
    found = ok(client.get("/api/keys"))
    keys = {key.pop("name"): key for key in found["keys"]}
    assert found["files"] and set(keys) == {"size", "id", "path", "line", "more.wet", "code"}
    assert keys["size"] == {"type": "int", "unique": True, "edges": [8, 20, 30]}
    assert keys["more.wet"] == {"type": "bool", "unique": False, "edges": []}


def test_a_declared_key_is_listed_even_if_it_is_one_letter_longer_than_a_pattern(make_index):
    index = make_index(filters={"x": int, "meta.y": int, "meta.*": "any", "*": "any"})
    with index.snapshot() as snapshot:
        assert [key.name for key in surveyed(snapshot).keys] == ["meta.y", "x"]


@pytest.mark.parametrize(
    ("values", "is_time", "edges"),
    [
        (range(1970, 2020), False, [1980, 1990, 2000, 2010]),
        ([n / 100 for n in range(-50, 50)], False, [-0.3, -0.1, 0.1, 0.3]),
        ([7] * 20 + [float("nan"), 2**60], False, []),
        ([date(2024, month, 9) for month in range(1, 11)], True, [f"2024-0{month}-01" for month in (3, 5, 7, 9)]),
        ([], True, []),
    ],
)
def test_edges_are_round(values, is_time, edges):
    assert round_edges(list(values), is_time) == edges


def test_a_line_map_places_matches_and_is_sent_only_with_the_stored_document(tmp_path):
    (notes := tmp_path / "notes").mkdir()
    (notes / "oak.html").write_text("<p>Oak\n\n\n<p>Acorns")
    with serving(tmp_path / "i", "--watch", notes) as client:
        hits = [search(client, "acorns", **options)["hits"][0] for options in ({}, {"width": 0}, {"excerpts": True})]
        hits.append(ok(client.get("/api/marks", params={"id": "notes/oak.html", "q": "acorns"})))
        assert ["line_map" in hit["document"] for hit in hits] == [False] * 4
        assert [hit["excerpts"]["text"]["lines"] for hit in hits[2:]] == [[4], [4]]
        assert "line_map" in ok(client.get("/api/document?id=notes/oak.html"))
