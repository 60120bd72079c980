"""A stored index with every stream of format 2 answers as brute force does, and is what docs/format.md says it is."""

import random
import re
from pathlib import Path

import pytest

from diskbm25 import Index

from ..query.oracle import Search, clause_of
from ..query.random_queries import collection_of, verify_hits
from ..results.oracle import Catalogue
from ..results.random_results import verify_collectors
from . import decoder
from .make_format_2 import ADDS, DELETES, EVERYTHING, FILTERS, STORED, document
from .test_released import unpack
from .test_stored_index import live_documents

pytestmark = pytest.mark.filterwarnings("ignore::diskbm25.StemmerChanged")

SEARCHES = [
    ("oak rivers yew", {}),
    ("fetch remote cafe c++ 东京", {"fields": {"text": 1.5}}),
    ("runnign oa", {"typos": True, "prefix": True}),
    (("Phrase", "elm of the", 0), {}),
    (("Phrase", "oaks running", 4), {}),
]
KEYS = ["day", "meta.mixed", "meta.since", "number", "tags"]


@pytest.fixture
def stored(tmp_path):
    return unpack(EVERYTHING, tmp_path, STORED)


def verify(index, live):
    collection, catalogue, rng = collection_of(index, live.values()), Catalogue(live, FILTERS), random.Random(0)
    assert index.check().documents == len(live)
    assert list(index.documents()) == list(live.values())
    assert index.complete("r") == collection.complete("r", 10)
    for query, reading in SEARCHES:
        expected = Search(collection, query, **reading).hits()
        assert expected
        verify_hits(index.search(clause_of(query), 50, **reading), expected, 50)
        verify_collectors(index, catalogue, rng, clause_of(query), KEYS, {"number": [-5, 0, 3, 9]}, **reading)


def test_it_opens_searches_and_takes_writes(stored):
    added, deleted = [document(0, edition=5), document(1200)], ["document-1", "document-1100"]
    with Index.open(stored) as index:
        assert (index.stats().format, index.stats().segments) == (2, 2)
        verify(index, live_documents(ADDS, DELETES))
        index.add(added)
        index.delete(deleted)
        index.optimize()
        verify(index, live_documents([*ADDS, added], DELETES + deleted))


def test_it_has_every_stream_that_the_specification_names(stored):
    specification = Path(__file__).parents[2].joinpath("docs", "format.md").read_text(encoding="utf-8")
    table = specification.partition("## Streams")[2].partition("###")[0]
    named = {
        name for row in table.splitlines() if row.startswith("|") for name in re.findall("`(.+?)`", row.split("|")[1])
    }
    (_, streams), _ = decoder.read_segments(decoder.read_values(stored))
    assert {name.rstrip("0123456789") for name, data in streams.items() if data} == named


def test_the_specification_decodes_its_documents(stored):
    for (_, streams), batch in zip(decoder.read_segments(decoder.read_values(stored)), ADDS, strict=True):
        found = [(each["id"], each["title"], each["text"]) for each in decoder.stored_documents(streams)]
        assert found == [(each["id"], each["title"], each["text"]) for each in batch]
