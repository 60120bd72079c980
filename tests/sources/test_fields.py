"""Which fields are searched when the user names none."""

import gzip
import json
import os

import pytest

from diskbm25 import Index
from diskbm25.sources import BadInput, fields, load, read

from ..systems import not_on_windows


def lines(records):
    return "".join((each if isinstance(each, str) else json.dumps(each)) + "\n" for each in records)


@pytest.fixture(params=["file", pytest.param("pipe", marks=not_on_windows("has no /dev/fd"))])
def source(request, tmp_path):
    """A file is read again after its fields are chosen, and a pipe cannot be."""
    descriptors = []

    def save(*records):
        if request.param == "file":
            (tmp_path / "in.jsonl").write_text(lines(records))
            return tmp_path / "in.jsonl"
        reading, writing = os.pipe()
        descriptors.append(reading)
        with open(writing, "w") as pipe:
            pipe.write(lines(records))
        return f"/dev/fd/{reading}"

    yield save
    for descriptor in descriptors:
        os.close(descriptor)


@pytest.mark.parametrize("gap", [{"body": None}, {"body": []}, {"body": float("nan")}, {}])
def test_text_that_the_first_record_lacks(source, gap):
    corpus = read(source({"id": 1, "title": "Oak", **gap}, {"id": 2, "title": "Elm", "body": ["tall", None]}))
    assert corpus.text_fields() == corpus.text_fields() == ["title", "body"]
    assert [record["id"] for record in corpus] == [1, 2]


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([{"_index": "t", "_type": "_doc", "_id": "a", "_source": {"id": "a", "body": "oak"}}], ["_source.body"]),
        ([{"id": 1, "kind": "post", "by": [{"name": "Al", "at": {"town": "Ely"}}]}], ["kind", "by.name", "by.at.town"]),
        ([{"_id": "a", "text": "oak", "metadata": {"url": "http://a"}}], ["text"]),
        ([{"_id": "a", "metadata": {"title": "Oak"}}], ["metadata.title"]),
        ([{"id": 1, "text": "oak", "year": 1999}, {"id": 2, "year": "unknown"}], ["text"]),
        ([{"id": 1, "text": "oak", "by": {"name": "Al"}}, {"id": 2, "by": "Bo"}], ["text", "by.name"]),
        ([{"id": 1, "text": "oak", "parts": ["a", {"b": 1}]}], ["text"]),
    ],
)
def test_nested_and_mixed_values(source, records, expected):
    assert read(source(*records)).text_fields() == expected


def test_nested_ids_and_filters_are_not_searched(source):
    corpus = read(source({"doc": {"sku": "a1", "tag": "x", "body": "oak"}}), id="doc.sku", filters={"doc.tag": str})
    assert corpus.text_fields() == ["doc.body"]
    assert [record["id"] for record in corpus] == ["a1"]


def test_keys_that_are_data_do_not_crowd_out_the_text(source):
    record = {"id": 1, "title": "", "by_word": {f"w{n}": "x" for n in range(500)}, "page": {"body": "an old oak"}}
    chosen = read(source(record)).text_fields()
    assert (len(chosen), chosen[0], chosen[-1]) == (fields.MOST_FIELDS, "title", "page.body")


def test_reading_ahead_leaves_errors_in_their_place_and_order(source, tmp_path):
    records = "oak", {"id": 1, "text": "oak"}, {"id": 2, "text": "elm", "n": "x"}, "[", {"id": 3, "text": "ash"}
    errors = []
    corpus = read(source(*records), on_error=errors.append)
    with Index.create(tmp_path / "new", fields=corpus.text_fields(), filters={"n": int}) as index:
        assert load(index, corpus)[:4] == (2, 0, 0, 3)
    assert [str(error).split(", ")[1][:6] for error in errors] == ["line 1", "line 3", "line 4"]


def test_what_precedes_a_bad_record_is_still_committed(source, tmp_path):
    corpus = read(source({"text": "oak"}, {"text": "elm"}, "{"), number=True)
    with Index.create(tmp_path / "new", fields=corpus.text_fields()) as index:
        with pytest.raises(BadInput, match="line 3"):
            load(index, corpus, commit_every=1)
        assert list(index.ids()) == ["1", "2"]


def test_records_with_no_text(source):
    with pytest.raises(BadInput, match=r"line 1: the first records have no text.*--fields"):
        read(source({"id": 1, "body": None}, {"id": 2, "body": {"n": 1}})).text_fields()


def test_only_the_start_of_large_records_is_read(tmp_path):
    records = [{"id": n, "text": "oak " * 250_000} for n in range(20)]
    (file := tmp_path / "in.jsonl.gz").write_bytes(gzip.compress(lines([*records, {"id": 0, "late": "x"}]).encode(), 1))
    assert read(file).text_fields() == ["text"]
