"""A writable server behind a token, and how a server starts and stops."""

import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, IncompleteRead
from signal import SIGINT, SIGTERM

import psutil
import pytest

from diskbm25 import Index

from ..systems import forks, signals
from .support import SERVE, eventually, found, ok, refusal, sample_index, serving

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with sample_index(tmp_path_factory.mktemp("served") / "notes.idx") as index:
        yield index


@pytest.fixture(scope="module")
def client(index):
    with serving(index.path, "--writable", "--token", "sesame") as client:
        client.headers["Authorization"] = "Bearer sesame"
        yield client


def add(client, *documents, **options):
    return client.post("/api/documents", json={"documents": documents}, **options)


def begin(client, path, body):
    """Sends a request whose reply is read later."""
    connection = HTTPConnection(client.base_url.host, client.base_url.port, timeout=30)
    connection.request("POST", path, body, {**JSON, "Authorization": "Bearer sesame"})
    return connection


def status_of(connection):
    with connection.sock, connection.getresponse() as response:
        response.read()
        return response.status


def test_add_replace_and_delete(client):
    documents = [{"id": number, "text": "okapi", "year": 3000 + number} for number in range(3)]
    assert ok(add(client, *documents)) == {"added": 3, "replaced": 0}
    assert ok(add(client, {"id": "0", "text": "ibex"})) == {"added": 1, "replaced": 1}
    assert found(client, "ibex") == ["0"]
    assert ok(client.post("/api/delete", json={"ids": [0, "none"]})) == {"deleted": 1}
    assert ok(client.post("/api/delete", json={"where": {"year": {"$gte": 3000}}})) == {"deleted": 2}
    assert not {"0", "1", "2"} & set(found(client, "okapi ibex"))


def test_a_bad_write_changes_nothing(client, index):
    before = index.commit
    assert "'b'" in refusal(add(client, {"id": "a", "text": "fine"}, {"id": "b", "text": {"a": 5}}), 400)
    assert '"id"' in refusal(add(client, {"text": "no id"}), 400)
    assert "10000" in refusal(add(client, *[{"id": "a", "text": ""}] * 10_001), 400)
    for body in {}, {"where": {}}, {"ids": ["bm25"], "where": {"year": 1}}:
        assert "either" in refusal(client.post("/api/delete", json=body), 400)
    assert index.commit == before


@pytest.mark.parametrize("depth", [100, 400, 500, 900, 5000])
def test_a_nested_document_is_refused_or_can_be_read_back(client, depth):
    body = '{"documents": [{"id": "deep", "text": "burrow", "value": ' + "[" * depth + "]" * depth + "}]}"
    status = client.post("/api/documents", content=body, headers=JSON).status_code
    assert status in (200, 400)
    assert client.get("/api/search?q=burrow").status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer sesam"}, 401),
        ({"Authorization": "Bearer sésame".encode()}, 401),
        ({"Authorization": "Basic sesame"}, 401),
    ],
    ids=str,
)
def test_a_strangers_write_is_refused(client, index, headers, status):
    refusal(client.post("/api/delete", json={"ids": ["bm25"]}, headers=headers), status)
    assert "bm25" in index


def test_its_own_page_may_write(client):
    ok(add(client, headers={"Origin": str(client.base_url).rstrip("/"), "Sec-Fetch-Site": "same-origin"}))


def test_reads_need_the_token_and_the_page_does_not(client):
    assert "Bearer" in refusal(client.get("/api/search?q=tree", headers={"Authorization": ""}), 401)
    assert client.get("/", headers={"Authorization": ""}).status_code == 200


def test_searches_pass_writes_that_are_waiting(client, index):
    with index.writer():
        waiting = [begin(client, "/api/documents", '{"documents": [{"id": "w", "text": "yak"}]}') for _ in range(10)]
        assert all(found(client, "yak") == [] for _ in range(10))
    assert [status_of(connection) for connection in waiting] == [200] * 10
    assert found(client, "yak") == ["w"]


def test_quick_searches_pass_slow_ones(tmp_path):
    with Index.create(tmp_path / "i") as index:
        index.add({"id": number, "text": "oak " * 5000} for number in range(100))
        with serving(index.path) as client:
            batch = '{"k": 100, "queries": [' + '"oak",' * 999 + '"oak"]}'  # minutes of highlighting
            slow = [begin(client, "/api/search", batch) for _ in range(10)]
            assert all(found(client, "elm") == [] for _ in range(10))
    for connection in slow:
        with pytest.raises((ConnectionError, IncompleteRead)):  # The server was killed before it had finished any.
            status_of(connection)


def test_a_write_that_was_answered_survives_a_kill(tmp_path):
    Index.create(tmp_path / "i").close()
    with serving(tmp_path / "i", "--writable") as client, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: ok(add(client, {"id": number, "text": "oak"})), range(12)))
    with Index.open(tmp_path / "i") as index:
        assert len(index) == 12
        index.check()


@signals
def test_sigterm_finishes_a_request_in_flight(index):
    with serving(index.path, "--writable") as client:
        with index.writer():
            waiting = begin(client, "/api/documents", '{"documents": [{"id": "last", "text": "auk"}]}')
            ok(client.get("/api/health"))  # so the write, which was sent first, has been read
            client.process.terminate()
            eventually(lambda: not is_listening(client))
        assert status_of(waiting) == 200
        assert client.process.wait(30) == 0
    assert "last" in index


@pytest.mark.parametrize("flags", ["", "--workers 2", "--watch .", "--workers 2 --watch ."])
@signals
def test_a_second_ctrl_c_quits_at_once_and_quietly(tmp_path, monkeypatch, flags):
    (tmp_path / "notes").mkdir()
    monkeypatch.chdir(tmp_path / "notes")
    with (
        Index.create(tmp_path / "i", fields=["title", "text"]) as index,
        serving(index.path, "--writable", *flags.split()) as client,
        index.writer(),
        closing(begin_write(client)),
    ):
        processes = psutil.Process(client.process.pid).children()
        os.killpg(client.process.pid, SIGINT)  # A terminal signals the whole group.
        eventually(lambda: not is_listening(client))
        assert client.process.poll() is None
        os.killpg(client.process.pid, SIGINT)
        assert client.process.wait(20) == 130
        assert client.process.stderr.read() == "Interrupted.\n"
        assert not any(process.is_running() for process in processes)


@signals
def test_a_request_that_outlasts_the_grace_is_given_up_quietly(index):
    with (
        serving(index.path, "--writable", limits={"GRACE_SECONDS": 1}) as client,
        index.writer(),
        closing(begin_write(client)),
    ):
        client.process.terminate()
        assert client.process.wait(20) == 0
        assert client.process.stderr.read() == "Warning: stopped before all of the work was finished\n"


def begin_write(client):
    """Returns once the server has begun on the request, as it shows by asking for the body."""
    body = b'{"documents": [{"id": "late", "text": "auk"}]}'
    connection = HTTPConnection(client.base_url.host, client.base_url.port, timeout=30)
    connection.request("POST", "/api/documents", None, {**JSON, "Content-Length": len(body), "Expect": "100-continue"})
    assert b"100 Continue" in connection.sock.recv(100)
    connection.send(body)
    return connection


@pytest.mark.parametrize(("victim", "number", "status"), [(0, SIGTERM, 0), (0, 9, -9), (1, SIGTERM, 1)])
@forks
def test_workers_share_the_index_and_end_together(forest, victim, number, status):
    with serving(forest.path, "--writable", "--workers", "2") as client:
        parent = client.process.pid
        workers = [child.pid for child in psutil.Process(parent).children()]
        assert len(workers) == 2
        for paused in workers:  # so that the other must answer, and see what the first one wrote
            os.kill(paused, signal.SIGSTOP)
            added = {"documents": [{"id": paused, "text": "auk"}]}
            try:
                ok(client.post("/api/documents", json=added, headers={"Connection": "close"}))
                hits = ok(client.get("/api/search?q=auk", headers={"Connection": "close"}))["hits"]
            finally:
                os.kill(paused, signal.SIGCONT)
        assert [int(hit["id"]) for hit in hits] == workers
        os.kill([parent, *workers][victim], number)
        assert client.process.wait(30) == status
        eventually(lambda: not is_listening(client))
        assert ("a worker process ended" in client.process.stderr.read()) == bool(victim)


@pytest.mark.parametrize("number", [SIGTERM, SIGINT])
@forks
def test_workers_stop_cleanly_as_they_start(forest, number):
    command = [*SERVE, forest.path, "--port", "0", "--workers", "4"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as process:
        process.stdout.readline()
        os.killpg(process.pid, number)
        assert (process.communicate(timeout=30), process.returncode) == ((b"", b""), 0)


def is_listening(client):
    with socket.socket() as probe:
        return probe.connect_ex((client.base_url.host, client.base_url.port)) == 0


def failure(*arguments):
    done = subprocess.run([*SERVE, *map(str, arguments)], capture_output=True, text=True, timeout=30)
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr


def test_what_keeps_it_from_starting_is_named(client, index, tmp_path, monkeypatch):
    monkeypatch.delenv("DISKBM25_TOKEN", raising=False)
    assert "set a token" in failure(index.path, "--host", "0.0.0.0", "--port", 0)
    assert "no spaces" in failure(index.path, "--token", "", "--port", 0)
    assert "another --host or --port" in failure(index.path, "--port", client.base_url.port)
    assert "missing.idx" in failure(tmp_path / "missing.idx", "--port", 0)
