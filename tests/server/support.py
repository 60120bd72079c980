import json
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from diskbm25 import Index

SAMPLE = Path(__file__).parents[2] / "docs" / "sample.jsonl"
SERVE = [sys.executable, "-m", "diskbm25", "serve"]


def sample_index(path):
    index = Index.create(path, fields={"title": 2, "text": 1}, filters={"year": int, "tags": str})
    index.add(map(json.loads, SAMPLE.read_text(encoding="utf-8").splitlines()))
    return index


@contextmanager
def serving(path, *flags, limits=None):
    """A client of a real server, with its `process`, which leads a group. The server must log no traceback."""
    program = SERVE
    if limits:
        script = f"from diskbm25 import cli, server; vars(server.limits).update({limits}); cli.main()"
        program = [sys.executable, "-c", script, "serve"]
    if shutil.which("setpriv"):  # In a group of its own, the server would outlive tests that are killed.
        program = ["setpriv", "--pdeathsig", "KILL", *program]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*program, path, "--port", "0", *flags], **pipes, start_new_session=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:"), process.stderr.read()
            with httpx.Client(base_url=url, trust_env=False, verify=False, timeout=30) as client:
                client.process = process
                yield client
        finally:
            process.kill()
        logged = process.stderr.read()
        assert "Traceback" not in logged, logged


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def refusal(response, status):
    assert response.status_code == status, response.text
    return response.json()["error"]


def search(client, q, **parameters):
    return ok(client.get("/api/search", params={"q": q, **parameters}))


def found(client, q):
    return [hit["id"] for hit in search(client, q)["hits"]]


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
