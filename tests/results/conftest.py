from contextlib import ExitStack

import pytest

from diskbm25.shards import Shards


@pytest.fixture(params=["one index", "shards"])
def holding(request, make_index):
    """Makes a reader of documents 0, 1, 2 and so on, which all say "acorn" and have these values under "key"."""

    def make(kind, values):
        documents = [{"id": n, "text": "acorn", "key": value} for n, value in enumerate(values)]
        parts = [make_index(filters={"key": kind}, store=False) for _ in range(1 + (request.param == "shards"))]
        parts[0].add(documents[: len(documents) // 2])
        parts[-1].add(documents[len(documents) // 2 :])
        return parts[0] if len(parts) == 1 else opened.enter_context(Shards(parts))

    with ExitStack() as opened:
        yield make
