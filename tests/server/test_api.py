"""What a server that only reads answers, and what it refuses."""

import json
import re
from datetime import date
from http.client import HTTPConnection
from pathlib import Path

import pytest

from diskbm25 import Index
from diskbm25.server import limits

from ..strings import AS_STRINGS, STRINGS
from .support import found, ok, refusal, sample_index, search, serving


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with sample_index(tmp_path_factory.mktemp("served") / "notes.idx") as index:
        yield index


@pytest.fixture(scope="module")
def client(index):
    with serving(index.path, "--allow-host", "Notes.example") as client:
        yield client


def bare(result):
    return [(hit["id"], hit["score"], hit["document"]) for hit in result["hits"]]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"k": 2, "offset": 1},
        {"k": 0},
        {"where": {"year": {"$gte": 1975}}},
        {"match": "all"},
        {"match": 2},
        {"exclude": "tree"},
        {"documents": False},
    ],
    ids=str,
)
def test_get_post_and_batches_give_the_librarys_hits(client, index, options):
    query = "disk tree"
    spelt = {name: json.dumps(value) if name == "where" else value for name, value in options.items()}
    single = ok(client.post("/api/search", json={"q": query, "count": True, **options}))
    batch = ok(client.post("/api/search", json={"queries": ["", query], "count": True, **options}))["results"]
    total = index.count(query, **{name: options[name] for name in options.keys() & {"where", "match", "exclude"}})
    assert total and batch[0] == {"hits": [], "total": 0}
    for result in search(client, query, count=True, **spelt), single, batch[1]:
        assert (bare(result), result["total"]) == (list(index.search(query, **options)), total)


def test_empty_parameters_are_absent_and_a_total_comes_only_on_request(client):
    result = search(client, "tree", k="", where="", match="", exclude="")
    assert result.keys() == {"hits", "took_ms"}
    assert result["hits"] == search(client, "tree")["hits"] != []


def test_highlights_are_code_points_of_the_snippet(client, index):
    index.add([{"id": "far", "text": ["filler " * 50, None, "🦓🦓  zebras\n<b>graze</b> " + "filler " * 50]}])
    [hit] = search(client, "zebra grazing", width=60)["hits"]
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == ["zebras", "graze"]
    assert re.fullmatch("….*🦓🦓 zebras <b>graze</b>.*…", hit["snippet"])
    assert search(client, "zebra", width=0)["hits"][0]["snippet"] == ""


def test_similar_explain_stats_and_health(client, index):
    assert bare(ok(client.get("/api/similar?id=bm25&k=2&offset=1"))) == list(index.similar("bm25", 2, offset=1)) != []
    why = index.explain("rare words", "bm25")
    explained = {**why._asdict(), "terms": [share._asdict() for share in why.terms]}
    assert ok(client.get("/api/explain?id=bm25&q=rare+words")) == explained
    settings = {"fields": {"title": 2, "text": 1}, "filters": {"year": "int", "tags": "str"}, "store": True}
    assert ok(client.get("/api/stats")) == {**index.stats()._asdict(), **settings}
    assert ok(client.get("/api/health")) == {"status": "ok", "commit": index.commit}
    assert client.head("/api/health").status_code == 200


def test_another_processs_commit_shows_in_the_next_request(client, index):
    for number in range(5):
        index.add([{"id": "a/../é?#1", "text": f"quokka{number}"}])
        assert found(client, f"quokka{number}") == ["a/../é?#1"]
    assert ok(client.get("/api/document", params={"id": "a/../é?#1"}))["text"] == "quokka4"
    index.delete("a/../é?#1")
    assert found(client, "quokka4") == []


@pytest.mark.parametrize(
    ("stored", "served"),
    [
        ([float("nan"), b"hi", date(2024, 5, 31), {1}, 2**70], [None, "aGk=", "2024-05-31", [1], 2**70]),
        (["\ud800", float("inf"), b"hi", {None: 1, (1, 2): 2}], ["\ud800", None, "aGk=", {"None": 1, "(1, 2)": 2}]),
        (AS_STRINGS, STRINGS),
        ([Path("a/\udce9"), {Path("a/b"): 1, (1,): 2}, AS_STRINGS], ["a/\udce9", {"a/b": 1, "(1,)": 2}, STRINGS]),
        ([Path("a/b"), {Path("a/b"): 1}], ["a/b", {"a/b": 1}]),
    ],
    ids=["types", "surrogates and keys", "strings", "strings beside surrogates", "paths"],
)
def test_whatever_python_stored_is_served_as_json(client, index, stored, served):
    index.add([{"id": "odd", "text": "axolotl", "value": stored}])
    assert ok(client.get("/api/document?id=odd"))["value"] == served
    assert search(client, "axolotl")["hits"][0]["document"]["value"] == served


def test_a_snippet_shows_fields_that_are_not_strings(client, index):
    index.add([{"id": "odd", "title": 8675309.0, "text": [0, float("nan"), Path("a/b"), date(2024, 5, 31)]}])
    [hit] = search(client, "8675309")["hits"]
    assert (hit["snippet"], hit["highlights"]) == ("8675309 | 0, a/b, 2024-05-31", [[0, 7]])


def test_an_index_without_documents_gives_ids(tmp_path):
    with Index.create(tmp_path / "i", store=False) as index:
        index.add([{"id": "a", "text": "oak"}])
        with serving(index.path) as client:
            [hit] = search(client, "oak")["hits"]
    assert (hit["id"], hit["document"], hit["snippet"], hit["highlights"]) == ("a", None, "", [])


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("search", 400, "`q`"),
        ("search?q=a&k=-1", 400, "$.k"),
        ("search?q=a&k=ten", 400, "$.k"),
        ("search?q=a&k=1001", 400, "<= 1000"),
        ("search?q=a&offset=100001", 400, "<= 100000"),
        ("search?q=a&q=b", 400, "twice"),
        ("search?q=a&limit=5", 400, "limit"),
        ("search?q=%ff", 400, "utf-8"),
        ("search?q=a&match=most", 400, "$.match"),
        ("search?q=a&where=year", 400, "JSON"),
        ("search?q=a&where=[]", 400, "$.where"),
        ('search?q=a&where={"colour":1}', 400, "not a declared filter"),
        ('search?q=a&where={"colour":1}', 400, "`diskbm25 reindex INDEX --filters tags:str,year:int,colour:int`"),
        ('search?q=a&where={"year":1e999}', 400, "range"),
        pytest.param("search?q=a&where=" + "[" * 15_000, 400, "where", id="nested"),
        ("document?id=none", 404, "'none'"),
        ("document?id=", 404, "''"),
        ("similar?id=%00", 404, "id"),
        ("explain?q=a&id=none", 404, "'none'"),
        ("nothing", 404, "/openapi.json"),
        ("documents", 405, "/openapi.json"),
    ],
)
def test_a_bad_url_is_told_its_fault(client, path, status, cause):
    assert cause in refusal(client.get(f"/api/{path}"), status)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "JSON"),
        (b"[]", "object"),
        (b"{}", '"queries"'),
        (b'{"q": "a", "queries": []}', "either"),
        (b'{"q": "\xff"}', "body"),
        (b'{"q": "\\ud800"}', "body"),
        (b'{"q": "a", "where": ' + b'{"a":' * 100_000, "nested"),
        (json.dumps({"q": "a " * (1 << 20)}), "characters"),
        (json.dumps({"queries": ["a"] * 1001}), "<= 1000"),
        (json.dumps({"queries": ["a"] * 101, "k": 1000}), "100,000 hits"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_bad_body_is_told_its_fault(client, body, cause):
    assert cause in refusal(client.post("/api/search", content=body), 400)


def test_a_long_body_is_refused_before_it_is_sent_or_as_it_comes(client):
    connection = HTTPConnection(client.base_url.host, client.base_url.port)
    connection.request("POST", "/api/search", headers={"Content-Length": limits.BODY_BYTES + 1})
    assert connection.getresponse().status == 413
    connection.close()
    assert "16,777,216" in refusal(client.post("/api/search", content=iter([b" " * limits.BODY_BYTES, b" "])), 413)


def test_a_url_that_is_too_long_is_refused_in_json(client):
    connection = HTTPConnection(client.base_url.host, client.base_url.port)
    connection.request("GET", "/api/search?q=" + "a" * 65_536)
    response = connection.getresponse()
    assert (response.status, response.headers["content-type"]) == (400, "application/json")
    assert "65,535 bytes" in json.load(response)["error"]
    connection.close()


def test_writes_need_the_flag(client, index):
    assert "--writable" in refusal(client.post("/api/delete", json={"ids": ["bm25"]}), 403)
    assert "--writable" in refusal(client.post("/api/documents", json={"documents": []}), 403)
    assert "bm25" in index
    assert "/api/delete" not in ok(client.get("/openapi.json"))["paths"]


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:80", "[::1]", "[::1]:9", "notes.example:443"])
def test_its_own_names_are_answered(client, host):
    ok(client.get("/api/health", headers={"Host": host}))


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "localhost:1@other.example", ""])
@pytest.mark.parametrize("path", ["/", "/api/stats"])
def test_a_foreign_host_is_refused(client, host, path):
    assert "--allow-host" in refusal(client.get(path, headers={"Host": host}), 403)


def test_the_page_is_served_under_a_strict_policy(client):
    page = client.get("/")
    assert page.headers["content-type"].startswith("text/html")
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert client.get("/static/index.html").text == page.text
    for path in "%2e%2e/app.py", "%00", "a" * 5000:
        refusal(client.get(f"/static/{path}"), 404)


def test_the_docs_state_each_route_and_limit(client):
    page = (Path(__file__).parents[2] / "docs" / "server.md").read_text(encoding="utf-8")
    for path, methods in ok(client.get("/openapi.json"))["paths"].items():
        assert all(f"`{method.upper()} {path}`" in page for method in methods)
    stated = {name: int(most.replace(",", "")) for most, name in re.findall(r"\| ([\d,]+) \| `([A-Z_]+)` \|", page)}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}
