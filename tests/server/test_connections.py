"""Clients that keep the server waiting. Its patience is shortened here."""

import socket
import time
from contextlib import ExitStack
from http.client import HTTPResponse

import psutil
import pytest

from diskbm25 import Index

from .support import eventually, ok, serving

STALL = 1
POST = b"POST /api/%s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
GET = b"GET %s HTTP/1.1\r\nHost: localhost\r\n"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with Index.create(tmp_path_factory.mktemp("served") / "i") as index:
        index.add([{"id": "large", "text": "oak", "padding": "x" * (16 << 20)}])
        yield index


@pytest.fixture(scope="module")
def client(index):
    with serving(index.path, "--writable", limits={"STALL_SECONDS": STALL}) as client:
        client.headers["Connection"] = "close"
        yield client


def connect(client, sent=b""):
    connection = socket.create_connection((client.base_url.host, client.base_url.port), timeout=20)
    connection.sendall(sent)
    return connection


def status_of(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status


def open_connections(client):
    """On Windows, the event loop has one of its own on another port."""
    connections = psutil.Process(client.process.pid).net_connections("tcp")
    return [found for found in connections if found.raddr and found.laddr.port == client.base_url.port]


def test_requests_that_are_never_finished_are_closed(client):
    unfinished = [
        b"",
        b"GET /api/hea",
        GET % b"/api/health",
        POST % (b"search", 100) + b'{"q": ',
        POST % (b"nowhere", 100),
        GET % b"/api/health" + b"\r\nGET /api",
    ]
    with ExitStack() as exits:
        connections = [exits.enter_context(connect(client, sent)) for sent in unfinished * 50]
        ok(client.get("/api/health"))
        for connection in connections:
            while connection.recv(1000):  # It times out unless the server closes its end.
                pass


@pytest.mark.parametrize(
    ("start", "more", "pause"),
    [(POST % (b"search", 10_000), b" ", 0.02), (GET % b"/" + b"Long: ", b"x" * 65_536, 0.002)],
    ids=["a trickle", "endless headers"],
)
def test_sending_a_little_more_does_not_keep_a_connection(client, start, more, pause):
    def keep_sending(connection):
        for _ in range(500):
            connection.sendall(more)
            time.sleep(pause)

    with connect(client, start) as connection, pytest.raises(ConnectionError):
        keep_sending(connection)


def test_a_client_that_never_reads_is_closed(client):
    request = GET % b"/api/search?q=oak"
    with ExitStack() as exits:
        for sent in request + b"\r\n", request + b"Connection: close\r\n\r\n", (request + b"\r\n") * 3:
            assert exits.enter_context(connect(client, sent)).recv(12) == b"HTTP/1.1 200"
        eventually(lambda: not open_connections(client))


def test_a_slow_upload_and_a_slow_answer_are_waited_for(client, index):
    body = b'{"documents": []}'.ljust(20_000)
    with connect(client, POST % (b"documents", len(body))) as connection:
        with index.writer():
            for start in range(0, len(body), 1000):
                connection.sendall(body[start : start + 1000])
                time.sleep(STALL / 16)
            time.sleep(1.2 * STALL)
        assert status_of(connection) == 200


def test_a_slow_download_is_waited_for(client):
    size = 0
    with client.stream("GET", "/api/document?id=large") as response:
        for chunk in response.iter_raw(1 << 20):
            size += len(chunk)
            time.sleep(STALL / 10)
    assert size > 16 << 20
