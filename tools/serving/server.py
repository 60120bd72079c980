"""A server process on a scratch index, and a client of it."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from tools.corpus import Corpus
from tools.engines.ours import write_compact
from tools.workspace import cached

FILTERS = {"shelf": int}


class Server(NamedTuple):
    url: str
    pid: int

    def connect(self) -> "closing[HTTPConnection]":
        return closing(HTTPConnection(urlsplit(self.url).netloc, timeout=60))


def call(connection: HTTPConnection, path: str, body: object = None) -> Any:
    """A GET or, with a body, a POST. Raises unless it succeeds."""
    if body is None:
        connection.request("GET", path)
    else:
        connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
    response = connection.getresponse()
    reply = json.load(response)
    if response.status != 200:
        raise RuntimeError(f"{path} gave {response.status}: {reply}")
    return reply


@contextmanager
def serving(index: Path | str, *flags: str) -> Iterator[Server]:
    """Raises afterwards if the server complained, or did not stop cleanly."""
    command = [sys.executable, "-m", "diskbm25", "serve", str(index), "--port", "0", *flags]
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process:
            try:
                assert process.stdout is not None
                if url := process.stdout.readline().strip():
                    yield Server(url, process.pid)
            finally:
                process.terminate()
        errors.seek(0)
        if (complaint := errors.read()) or process.returncode:
            raise RuntimeError(f"the server exited with {process.returncode}, and said: {complaint}")


def passage(id: str, text: str) -> dict[str, Any]:
    """Each is on one of 50 shelves, which gives facets and sorting something to read."""
    return {"id": id, "text": text, "shelf": len(text) % 50}


@contextmanager
def scratch_index(corpus: Corpus) -> Iterator[Path]:
    """A copy of the corpus's index with stored documents. A passage's id is its row."""
    documents = (passage(str(row), text) for row, text in enumerate(corpus.texts()))
    original = cached(
        corpus.index_path("diskbm25-served"), lambda path: write_compact(path, documents, filters=FILTERS)
    )
    with tempfile.TemporaryDirectory(dir=corpus.work) as scratch:
        yield shutil.copytree(original, Path(scratch, "index"))
