"""A real `diskbm25 mcp` process, and the SDK's client, driven from plain tests."""

import json
import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from diskbm25 import Index

COMMAND = [sys.executable, "-m", "diskbm25", "mcp"]
SAMPLE = list(map(json.loads, (Path(__file__).parents[2] / "docs" / "sample.jsonl").read_text("utf-8").splitlines()))
SETTINGS = {"fields": ["title", "text"], "filters": {"year": int, "tags": str}}


class Assistant:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def text(self, tool, is_error=False, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        [content] = result.content
        assert result.is_error == is_error, content.text
        return content.text

    def __call__(self, tool, **arguments):
        return json.loads(self.text(tool, **arguments))

    def error(self, tool, **arguments):
        return self.text(tool, is_error=True, **arguments)

    def ids(self, **arguments):
        return [hit["id"] for hit in self("search", **arguments)["hits"]]


@contextmanager
def connected(*arguments, **options):
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], *map(str, arguments)], env=dict(os.environ))
    client = Client(server, read_timeout_seconds=60, **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Assistant(portal, client)


@pytest.fixture(scope="package")
def shared(tmp_path_factory):
    """One process serves most tests, since it follows whatever index is put at its path."""
    path = tmp_path_factory.mktemp("mcp") / "served.idx"
    Index.create(path).close()
    with connected(path) as assistant:
        yield path, assistant


@pytest.fixture
def serving(shared, tmp_path):
    """Replaces the served index with one of these documents. The assistant's `index` is open for writing."""
    path, assistant = shared
    path.rename(tmp_path / "earlier.idx")

    def serve(documents, **settings):
        assistant.index = Index.create(path, **settings)
        assistant.index.add(documents)
        return assistant

    yield serve
    assistant.index.close()


@pytest.fixture
def notes(serving):
    return serving(SAMPLE, **SETTINGS)
