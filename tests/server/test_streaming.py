"""Replies that are far larger than the memory that makes them."""

import asyncio
import json
from contextlib import closing

import psutil
import pytest
from starlette.testclient import TestClient

from diskbm25 import Index
from diskbm25.server.app import make_app
from diskbm25.server.lanes import Lanes

from ..memory import peak_memory
from .support import eventually, ok, refusal, serving

MB = 1 << 20
BATCH = {"queries": ["oak"] * 40, "width": 0}


@pytest.fixture
def index(tmp_path):
    with Index.create(tmp_path / "i") as index:
        index.add({"id": number, "text": "oak", "padding": "x" * MB} for number in range(10))
        yield index


def test_a_batch_of_large_documents_takes_little_memory(index):
    with serving(index.path) as client:
        server = psutil.Process(client.process.pid)
        ok(client.get("/api/search?q=oak&k=1"))
        before = server.memory_info().rss
        with client.stream("POST", "/api/search", json=BATCH) as response:
            chunks = [(len(chunk), server.memory_info().rss) for chunk in response.iter_raw(4 * MB)]
    assert sum(size for size, _ in chunks) > 400 * MB
    assert max(resident for _, resident in chunks) < before + 60 * MB


def test_a_streamed_batch_is_from_one_commit(index):
    expected = [{**hit._asdict(), "snippet": "", "highlights": []} for hit in index.search("oak")]
    with serving(index.path) as client:
        with client.stream(
            "POST", "/api/search", json={**BATCH, "queries": ["oak", "elm"] * 4, "count": True}
        ) as reply:
            index.add({"id": number, "text": "elm"} for number in range(10))
            index.optimize()
            results = json.loads(reply.read())["results"]
        assert "content-length" not in reply.headers
        assert results == [{"hits": expected, "total": 10}, {"hits": [], "total": 0}] * 4


def test_a_bad_query_after_many_hits_still_gets_its_status(index):
    with serving(index.path) as client:
        batch = {"queries": ["oak", " ".join(f"w{number}" for number in range(5000))]}
        assert "distinct terms" in refusal(client.post("/api/search", json=batch), 400)


def test_streams_are_limited_and_end_when_their_clients_leave(index):
    with serving(index.path, limits={"STREAMS": 1}) as client:
        with client.stream("POST", "/api/search", json=BATCH):
            assert "try again" in refusal(client.get("/api/search?q=oak"), 503)
            assert len(ok(client.get("/api/search?q=oak&documents=false"))["hits"]) == 10
        eventually(lambda: client.get("/api/search?q=oak").status_code == 200)


@pytest.fixture
def local():
    """Serves an index in this process, where its work can be counted."""
    with closing(Lanes()) as lanes:
        yield lambda index: make_app(index, lanes, writable=False, needs_token=False)


def get(app, path, query, on_body):
    """Unlike a test client, this keeps none of the reply."""

    async def send(message):
        if message["type"] == "http.response.body":
            on_body(message)

    scope = {"type": "http", "method": "GET", "path": path, "query_string": query.encode(), "headers": []}

    async def serve():
        """It wakes now and then, as uvicorn does. Under Wine, a loop has slept through a thread's call to wake it."""
        reply = asyncio.create_task(app(scope, asyncio.Event().wait, send))
        while not reply.done():
            await asyncio.wait([reply], timeout=0.1)
        reply.result()

    asyncio.run(serve())


@pytest.mark.parametrize(("path", "query"), [("/api/search", "q=oak&k=50"), ("/api/similar", "id=0&k=50")])
def test_one_query_holds_few_of_its_documents_at_a_time(index, local, path, query):
    index.add({"id": number, "text": "oak", "padding": "x" * MB} for number in range(10, 51))
    app, sizes = local(index), []
    with peak_memory() as peak:
        get(app, path, query, lambda message: sizes.append(len(message["body"])))
    assert sum(sizes) > 50 * MB
    assert peak.bytes < 15 * MB


def test_a_reply_that_fails_midway_never_looks_whole(index, local, caplog):
    messages = []
    get(local(index), "/api/search", "q=oak", lambda message: (messages.append(message), index.close()))
    assert [message["more_body"] for message in messages] == [True]
    assert "cut short" in caplog.text


def test_a_query_is_not_analysed_for_each_hit(tmp_path, local):
    analysed = []

    def analyzer(text):
        analysed.append(text)
        return text.split()

    with Index.create(tmp_path / "i", analyzer=analyzer) as index:
        index.add({"id": number, "text": "an oak"} for number in range(200))
        client = TestClient(local(index))
        hits = ok(client.get("/api/search", params={"q": "oak elm", "k": 200}))["hits"]
        assert [hit["highlights"] for hit in hits] == [[[3, 6]]] * 200
        assert analysed.count("oak elm") == 2  # Once to rank, and once for all of the snippets.
        ok(client.post("/api/search", json={"queries": ["oak"] * 50, "exclude": "ash yew", "count": True}))
        assert analysed.count("ash yew") == 2


def test_a_query_that_folding_lengthens_past_the_limit_has_snippets(index, local):
    [hit] = ok(TestClient(local(index)).post("/api/search", json={"q": "oak " + "ß" * 600_000, "k": 1}))["hits"]
    assert hit["highlights"] == [[0, 3]]


def test_a_total_excludes_what_its_hits_do(tmp_path, local):
    with Index.create(tmp_path / "i") as index:
        index.add({"id": text, "text": f"oak {text}"} for text in ["中国", "中心", "trees", "ash"])
        result = ok(TestClient(local(index)).get("/api/search?q=oak&exclude=中国+tree&count=true"))
        assert result["total"] == len(result["hits"]) == index.count("oak", exclude="中国 tree")
