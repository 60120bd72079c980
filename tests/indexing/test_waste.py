"""A segment is rewritten once its dead documents are a large part of its bytes, however few they are."""

import os

import pytest

from diskbm25 import Index
from diskbm25.storage import keys

from ..storage.support import store
from ..support import numbered

# Each makes a document large in another stream.
LARGE = {
    "stored": ({}, lambda: {"text": "oak", "bytes": os.urandom(20_000)}),
    "postings": ({"store": False}, lambda: {"text": os.urandom(6000).hex(" ", 3)}),
    "filters": ({"store": False, "filters": {"tag": str}}, lambda: {"text": "oak", "tag": "same " * 4000}),
}


def filled(path, settings, large):
    index = Index.create(path, **settings)
    index.add(numbered(["oak"] * 500) + [{"id": f"large{n}", **large()} for n in range(10)])
    return index


@pytest.mark.parametrize("kind", LARGE)
def test_a_few_large_dead_documents_are_merged_away(tmp_path, kind):
    with filled(tmp_path, *LARGE[kind]) as index:
        before = index.stats().data_bytes
        index.delete("large0")
        assert index.stats().deleted == 1
        for number in range(1, 10):
            index.delete(f"large{number}")
        assert index.stats().data_bytes < before / 3


def test_many_small_dead_documents_beside_large_ones_wait_for_their_share(tmp_path):
    with filled(tmp_path, *LARGE["stored"]) as index:
        assert index.delete(range(150)) == index.stats().deleted == 150
        index.delete(range(160))
        assert index.stats().deleted == 0


def test_a_large_segment_is_rewritten_sooner(make_index):
    index = make_index(["oak"] * 10_000)
    assert index.delete(range(1500)) == index.stats().deleted == 1500
    index.delete(1500)
    assert index.stats().deleted == 0


@pytest.mark.parametrize("totals", [None, b"", bytes(23), bytes(25)])
def test_deletes_whose_totals_are_missing_or_misshapen_are_counted(tmp_path, totals):
    with filled(tmp_path, *LARGE["stored"]) as index:
        index.delete(["large0", "large1", "large2"])
        assert index.stats().deleted == 3
    key = keys.page_key(1, "waste", 0)
    store(tmp_path, key, None if totals is None else keys.seal(key, totals))
    with Index.open(tmp_path) as index:
        index.delete("large3")
        assert index.stats().deleted == 0
