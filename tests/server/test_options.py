"""Every option and every route that reads, against the library, for one index and for the same documents in shards."""

import json
import subprocess
from datetime import date
from random import Random

import pytest

from diskbm25 import Index
from diskbm25.query import Narrowing, Options, Ranking, Request
from diskbm25.server.wire import JSON_PARAMETERS
from diskbm25.shards import ShardName

from ..systems import WINDOWS
from .support import SERVE, ok, refusal, serving

SETTINGS = {
    "fields": {"title": 2, "text": 1},
    "filters": {"brand": str, "price": float, "stock": int, "new": bool, "since": date},
}
WORDS = ["wireless", "headphones", "cable", "stand", "oak", "walnut", "lamp", "speaker"]


def catalogue():
    rng = Random(0)
    for number in range(60):
        yield {
            "id": f"p{number}",
            "title": " ".join(rng.choices(WORDS, k=2)),
            "text": " ".join(rng.choices(WORDS, k=rng.randint(1, 9))),
            "brand": rng.choice(["Acme", "Bolt", "Crux", "Dune"]),
            "price": rng.randrange(400) / 2,
            "stock": rng.randrange(4),
            "new": rng.random() < 0.3,
            "since": f"2024-0{rng.randint(1, 3)}-01",
        }
    yield {"id": "a,b", "title": "Projector", "text": "A television stand"}  # Only the last shard has these words.


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with Index.create(tmp_path_factory.mktemp("whole"), **SETTINGS) as index:
        index.add(catalogue())
        yield index


def write_shards(folder):
    documents, paths = list(catalogue()), [folder / str(ShardName(number, 3, "ab")) for number in range(3)]
    for number, path in enumerate(paths):
        with Index.create(path, **SETTINGS) as shard:
            shard.add(documents[21 * number : 21 * (number + 1)])
    return paths


@pytest.fixture(scope="module", params=["index", "shards"])
def client(request, index, tmp_path_factory):
    place = index.path if request.param == "index" else write_shards(tmp_path_factory.mktemp("shards"))[0].parent
    with serving(place) as client:
        yield client


def ask(client, route, **parameters):
    """The reply, which must be the same by GET and by POST."""
    spelt = {name: json.dumps(value) if name in JSON_PARAMETERS else value for name, value in parameters.items()}
    got, posted = ok(client.get(f"/api/{route}", params=spelt)), ok(client.post(f"/api/{route}", json=parameters))
    assert {**got, "took_ms": 0} == {**posted, "took_ms": 0}
    return got


def bare(result):
    return [(hit["id"], hit["score"], hit["document"]) for hit in result["hits"]]


def only(options, *names):
    return {name: value for name, value in options.items() if name in names}


QUERY = 'wireless -"oak lamp" hedphones tv spea'
OPTIONS = [
    {"where": {"stock": 1}},
    {"ids": ["p3", "p30", "p50", "a,b"]},
    {"match": 3},
    {"exclude": "cable"},
    {"variant": "bm25+"},
    {"variant": "bm25l", "delta": 2.0},
    {"k1": 0.2},
    {"b": 0.0},
    {"syntax": True},
    {"typos": True},
    {"prefix": True},
    {"fields": ["title"]},
    {"fields": {"title": 0.5, "text": 3}},
    {"synonyms": {"tv": ["television", "walnut stand"]}},
    {"sort": "-price"},
    {"sort": ["brand", "-since"]},
    {"group_by": "brand"},
]
FEEDBACK = {"feedback": True, "feedback_documents": 30, "feedback_terms": 2, "feedback_weight": 0.25}


def test_every_option_of_a_request_is_described_and_tried(client):
    options = set(Request._fields) - {"statistics"}
    assert {name for each in [*OPTIONS, FEEDBACK] for name in each} == options
    description = ok(client.get("/openapi.json"))
    groups = {"search": options, "similar": Options.__annotations__, "explain": Ranking.__annotations__}
    for route, group in {**groups, "facets": Narrowing.__annotations__}.items():
        methods = description["paths"][f"/api/{route}"]
        body = methods["post"]["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
        assert options & {each["name"] for each in methods["get"]["parameters"]} == options & set(group)
        assert options & set(description["components"]["schemas"][body]["properties"]) == options & set(group)
    names = [each["operationId"] for methods in description["paths"].values() for each in methods.values()]
    assert len(set(names)) == len(names)


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_an_option_does_what_it_does_in_the_library(client, index, options):
    narrowing, ranking = only(options, *Narrowing.__annotations__), only(options, *Ranking.__annotations__)
    hits, total = list(index.search(QUERY, **options)), index.count(QUERY, **narrowing, **only(options, "group_by"))
    assert [] != hits != list(index.search(QUERY))
    batch = ok(client.post("/api/search", json={"queries": ["lamp", QUERY], "count": True, **options}))["results"]
    for result in ask(client, "search", q=QUERY, count=True, **options), batch[1]:
        assert (bare(result), result["total"]) == (hits, total)
    assert bare(ask(client, "similar", id="p7", terms=3, **options)) == list(index.similar("p7", terms=3, **options))
    why = index.explain(QUERY, hits[0].id, **ranking)
    explained = {**why._asdict(), "terms": [share._asdict() for share in why.terms]}
    assert ask(client, "explain", q=QUERY, id=hits[0].id, **ranking) == explained
    counts = ask(client, "facets", q=QUERY, keys="brand", **narrowing)["facets"]["brand"]
    assert [tuple(each.values()) for each in counts] == list(index.facets(QUERY, "brand", **narrowing)["brand"].items())


def test_feedback_does_what_it_does_in_the_library(client, index):
    hits = list(index.search("projector", **FEEDBACK))
    assert [] != hits != list(index.search("projector"))
    assert bare(ask(client, "search", q="projector", **FEEDBACK)) == hits
    assert bare(ok(client.post("/api/search", json={"queries": ["projector"], **FEEDBACK}))["results"][0]) == hits
    total = index.count(index.expand("projector", feedback_documents=60))
    assert ask(client, "search", q="projector", count=True, feedback=True, feedback_documents=60)["total"] == total > 1


def test_weights_stand_alone_or_add_to_the_text(client, index):
    weights = {"oak": 2.5, "lamp": 0.25}
    assert bare(ask(client, "search", weights=weights)) == list(index.search(weights))
    assert bare(ok(client.post("/api/search", json={"queries": [weights]}))["results"][0]) == list(
        index.search(weights)
    )
    assert bare(ask(client, "search", q="oak", weights=weights)) == list(index.search({"lamp": 0.25, "oak": 3.5}))
    completed = index.search({**weights, "spea": 1}, prefix=True)
    assert bare(ask(client, "search", q="spea", weights=weights, prefix=True)) == list(completed)
    assert ask(client, "explain", weights=weights, id="p1")["score"] == index.explain(weights, "p1").score


def test_all_is_every_document_and_an_empty_text_is_none(client, index):
    result = ask(client, "search", all=True, q="", sort="price", offset=5, count=True)
    assert (bare(result), result["total"]) == (list(index.search(None, sort="price", offset=5)), 61)
    assert all(hit["snippet"] and not hit["highlights"] for hit in result["hits"])
    assert ask(client, "explain", all=True, id="p1")["score"] == 0
    assert ask(client, "search", q="")["hits"] == []


@pytest.mark.parametrize(
    ("typed", "options"),
    [
        ("sort=brand,+-price,", {"sort": ["brand", "-price"]}),
        ("ids=p1,p2", {"ids": ["p1", "p2"]}),
        ('ids=["a,b"]', {"ids": ["a,b"]}),
        ("fields=title", {"fields": ["title"]}),
        ("variant=bm25+", {"variant": "bm25+"}),
        ("sort=&ids=&fields=&k1=&typos=&group_by=&weights=&all=", {}),
    ],
)
def test_a_url_may_be_typed_by_hand(client, index, typed, options):
    query = " ".join(WORDS)
    assert bare(ok(client.get(f"/api/search?q={query}&{typed}"))) == list(index.search(query, **options)) != []


@pytest.mark.parametrize(
    ("q", "options", "snippet", "marked"),
    [
        ("telivision", {"typos": True}, "Projector | A television stand", "television"),
        ("proj", {"prefix": True}, "Projector | A television stand", "Projector"),
        ("tv", {"synonyms": {"tv": "television"}}, "Projector | A television stand", "television"),
        ("title:proj* -lamp", {"syntax": True}, "Projector | A television stand", "Projector"),
        ("television projector", {"fields": ["text"]}, "A television stand", "television"),
    ],
)
def test_a_snippet_marks_what_matched(client, q, options, snippet, marked):
    [hit] = ask(client, "search", q=q, **options)["hits"]
    assert (hit["snippet"], [snippet[start:end] for start, end in hit["highlights"]]) == (snippet, [marked])


def test_facet_values_keep_their_types(client):
    documents = list(catalogue())
    found = ask(client, "facets", all=True, keys=["brand", "stock", "new", "since"])["facets"]
    assert list(found) == ["brand", "stock", "new", "since"]
    for key, counts in found.items():
        values = [document[key] for document in documents if key in document]
        expected = sorted({(-values.count(value), value) for value in values})
        assert json.dumps(counts) == json.dumps([{"value": value, "count": -count} for count, value in expected])
    assert ok(client.get("/api/facets?all=true&keys=brand,new&limit=1"))["facets"] == {
        key: found[key][:1] for key in ("brand", "new")
    }


def test_facets_count_ranges(client):
    documents = list(catalogue())[:-1]
    keys = {"price": [0, 50.5, 1000], "since": ["2024-02-01", "2025-01-01"], "new": None}
    found = ask(client, "facets", all=True, keys=keys)["facets"]
    cheap = sum(document["price"] < 50.5 for document in documents)
    assert {each["value"]: each["count"] for each in found["price"]} == {0: cheap, 50.5: 60 - cheap}
    assert found["since"] == [{"value": "2024-02-01", "count": sum(each["since"] >= "2024-02" for each in documents)}]


def test_completions_and_suggestions(client, index):
    assert ok(client.get("/api/complete?q=oak+w")) == {"words": index.complete("w")} != {"words": []}
    assert ok(client.get("/api/complete?q=s&k=1")) == {"words": index.complete("s", 1)}
    assert ok(client.get("/api/complete?q=")) == {"words": []}
    assert ok(client.get("/api/suggest?q=wirless+projecter")) == {"suggestion": "wireless projector"}
    assert ok(client.get("/api/suggest?q=oak")) == {"suggestion": None}


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("search?q=oak&all=true", "every document"),
        ("search?all=false", "`q`"),
        ("search?q=oak&sort=colour", "colour"),
        ("search?q=oak&group_by=colour", "colour"),
        ("search?q=oak&fields=colour", "colour"),
        ("search?q=oak&variant=best", "$.variant"),
        ("search?q=oak&k1=nan", "k1"),
        ("search?q=oak&b=2", "b must"),
        ("search?q=oak&statistics=1", "statistics"),
        ("search?weights=oak:2", '{"oak": 2.5}'),
        ('search?weights={"oak":-1}', "weight"),
        ('search?q=oak&synonyms={"tv":1}', "$.synonyms"),
        ("search?q=oak&ids=[p1]", '["a", "b"]'),
        pytest.param("search?q=oak&ids=" + "1," * 10_001, "<= 10000", id="many ids"),
        ("explain?q=oak&id=p1&sort=price", "sort"),
        ("facets?q=oak", "`keys`"),
        ("facets?keys=brand", "`q`"),
        ("facets?q=oak&keys=colour", "colour"),
        ("facets?q=oak&keys=brand&limit=1001", "<= 1000"),
        ('facets?q=oak&keys={"price":[10,0]}', "edges"),
        ('facets?q=oak&keys={"price":["a","b"]}', "price"),
        pytest.param("facets?q=oak&keys=" + "brand," * 101, "<= 100", id="many keys"),
        ("complete?q=o&k=1001", "<= 1000"),
        ("suggest", "`q`"),
    ],
)
def test_a_bad_option_is_told_its_fault(client, path, cause):
    message = refusal(client.get(f"/api/{path}"), 400)
    assert cause in message
    assert "/shard-" not in message and "/whole" not in message  # A client is not told where the files are.


def test_an_index_without_positions_says_what_it_lacks(tmp_path):
    with Index.create(tmp_path / "i", positions=False) as index, serving(index.path) as client:
        for path in "complete?q=oa", "suggest?q=oaks", "search?q=oaks&typos=true":
            assert "reindex INDEX" in refusal(client.get(f"/api/{path}"), 400)


def test_shards_between_commas_are_summed_and_followed(tmp_path, index):
    paths = write_shards(tmp_path)
    workers = "1" if WINDOWS else "2"
    with serving(", ".join(map(str, paths)), "--workers", workers) as client, Index.open(paths[1]) as shard:
        stats, same = ok(client.get("/api/stats")), ("documents", "total_length", "average_length", "format")
        assert only(stats, *same) == only(index.stats()._asdict(), *same)
        assert (stats["shards"], stats["commit"], stats["positions"]) == (3, 3, True)
        refusal(client.get("/api/document?id=late"), 404)
        shard.add([{"id": "late", "text": "quokka"}])
        assert ok(client.get("/api/document?id=late")) == {"id": "late", "text": "quokka"}
        assert ok(client.get("/api/health"))["commit"] == 4
        assert "a shard itself" in refusal(client.post("/api/delete", json={"ids": ["late"]}), 403)


def test_a_streamed_reply_is_from_one_commit_of_each_shard(tmp_path):
    with Index.create(tmp_path / "a") as first, Index.create(tmp_path / "b") as second:
        for name, shard in ("a", first), ("b", second):
            shard.add({"id": f"{name}{n}", "text": "oak", "padding": "x" * (1 << 20)} for n in range(15))
        with serving(f"{first.path},{second.path}") as client, client.stream("GET", "/api/search?q=oak&k=30") as reply:
            second.delete(list(second.ids()))
            assert [hit["document"]["text"] for hit in json.loads(reply.read())["hits"]] == ["oak"] * 30


def test_shards_that_cannot_be_served_are_refused_at_the_start(tmp_path):
    def complaint(*arguments):
        ended = subprocess.run([*SERVE, *arguments, "--port", "0"], capture_output=True, text=True, timeout=60)
        assert ended.returncode and not ended.stdout
        return ended.stderr

    first, second, third = write_shards(tmp_path / "shards")
    assert "only read" in complaint(tmp_path / "shards", "--writable")
    assert "only read" in complaint(f"{first},{second}", "--watch", tmp_path)
    third.rename(tmp_path / "with,comma")
    assert "lacks shard 2" in complaint(tmp_path / "shards")
    with serving(tmp_path / "with,comma") as client:
        assert "shards" not in ok(client.get("/api/stats"))
