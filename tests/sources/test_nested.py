"""Dotted names and filters of any type, in new indexes and in those of format 1."""

import json

import pytest

from diskbm25 import Index
from diskbm25.sources import load, read

from ..format.test_released import unpack

pytestmark = pytest.mark.filterwarnings("ignore::diskbm25.StemmerChanged")

HIT = {"_index": "trees", "_id": "a", "_score": 1, "_source": {"body": "an oak", "at": [{"town": "Ely"}]}}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="in.jsonl"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return save


@pytest.fixture
def released(tmp_path):
    """An index of format 1, whose one field is text."""
    with Index.open(unpack("german", tmp_path)) as index:
        yield index


def test_an_index_of_a_dumps_envelope_alone_warns(make_index, saved):
    with pytest.warns(UserWarning, match=r"text is nested.*diskbm25 reindex"):
        load(make_index(fields=["_index"]), read(saved(HIT)))


def test_format_1_keeps_the_wrapped_values_that_it_took(released, saved):
    on = {"$numberInt": "7"}
    load(released, read(saved({"_id": "a", "text": "oak", "on": on})))
    load(released, read(saved({"_id": {"$oid": "b"}, "text": "oak", "on": on})))
    assert [released.get(id)["on"] for id in "ab"] == [on, 7]
