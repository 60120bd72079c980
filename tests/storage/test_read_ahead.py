"""What a search asks of the disk before it needs it."""

import os
from random import Random

import pytest

from diskbm25 import Index
from diskbm25.kernel.base.streams import Stream
from diskbm25.storage import segment, tree


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Every hit of "oak" is stored on a page of its own."""
    path, rng = tmp_path_factory.mktemp("ahead"), Random(0)
    with Index.create(path) as index:
        index.add({"id": n, "text": "elm" if n % 200 else "oak", "noise": rng.randbytes(2500)} for n in range(2000))
    return path


@pytest.fixture
def events(monkeypatch):
    """Each request to the disk as the bytes that it covers, and each fetch of stored documents as its page's."""
    seen, fetch_page = [], segment.fetch_page

    def fetch(get, info, stream, number):
        page = fetch_page(get, info, stream, number)
        if stream == "documents":
            seen.append(("fetch", bytes(page)))
        return page

    def will_need(descriptor, offset, size):
        seen.append(("ask", tree.read_at(descriptor, size, offset)))

    monkeypatch.setattr(segment, "fetch_page", fetch)
    monkeypatch.setattr(tree, "will_need", will_need)
    return seen


@pytest.mark.parametrize("reader", [lambda index: index, Index.snapshot])
def test_every_hit_is_asked_for_before_any_is_read(path, events, reader):
    with Index.open(path, readonly=True) as index:
        assert len(reader(index).search("oak")) == 10
        asked = [data for _, data in events[: [kind for kind, _ in events].index("fetch")]]
        fetched = [data for kind, data in events if kind == "fetch"]
        assert sum(any(page in data for data in asked) for page in fetched) == 10
        assert sum(map(len, asked)) < os.path.getsize(path / "data.mdb") / 10
        events.clear()
        index.search("oak")
        assert events == []


def test_ids_alone_ask_for_no_documents(path, events):
    with Index.open(path, readonly=True) as index:
        index.search("oak", documents=False)
        before = len(events)
        index.search("oak")
        assert sum(kind == "ask" for kind, _ in events[before:]) >= 10


def test_a_scan_asks_for_each_page_once_and_in_few_requests():
    requests = []
    stream = Stream(16 * 1000, 16, lambda _: bytes(16), lambda first, count: requests.append((first, count)))
    stream.read(0, 16 * 1000)
    assert [first + step for first, count in requests for step in range(count)][:1000] == list(range(1000))
    assert len(requests) < 50
