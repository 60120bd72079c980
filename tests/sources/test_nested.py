"""Dotted names and filters of any type, in new indexes and in those of format 1."""

import json
from decimal import Decimal

import pytest

from diskbm25 import Index
from diskbm25.sources import BadInput, load, read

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
def parquet(tmp_path):
    pyarrow, writer = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")

    def save(**row):
        writer.write_table(pyarrow.Table.from_pylist([row]), tmp_path / "in.parquet")
        return tmp_path / "in.parquet"

    return save


@pytest.fixture
def released(tmp_path):
    """An index of format 1, whose one field is text."""
    with Index.open(unpack("german", tmp_path)) as index:
        yield index


def test_an_elasticsearch_dump_is_searched_and_stored_whole(make_index, saved):
    corpus = read(saved(HIT))
    index = make_index(fields=corpus.text_fields())
    assert load(index, corpus).absent_keys == ()
    assert [index.search(word).ids for word in ("oak", "ely", "trees")] == [["a"], ["a"], []]
    assert index.get("a") == {**HIT, "id": "a"}


def test_nested_names_that_no_record_has(make_index, saved):
    filters = {"_source.at.town": str, "_source.at.shire": str, "_source.*": "any", "meta.*": "any", "*": "any"}
    index = make_index(fields=["_source.body", "_source.Body"], filters=filters)
    assert load(index, read(saved(HIT))).absent_keys == ("_source.Body", "_source.at.shire", "meta.*")


def test_nested_text_and_format_1_name_the_cure(released, saved):
    with pytest.raises(BadInput, match=r"format 1 cannot search; run `diskbm25 reindex .* --fields text,_source\.body"):
        load(released, read(saved(HIT)))
    released.reindex(fields=["text", "_source.body"])
    load(released, read(saved(HIT)))
    assert "a" in released.search("oak").ids


def test_an_index_of_a_dumps_envelope_alone_warns(make_index, saved):
    with pytest.warns(UserWarning, match=r"text is nested.*diskbm25 reindex"):
        load(make_index(fields=["_index"]), read(saved(HIT)))


def test_format_1_keeps_the_wrapped_values_that_it_took(released, saved):
    on = {"$numberInt": "7"}
    load(released, read(saved({"_id": "a", "text": "oak", "on": on})))
    load(released, read(saved({"_id": {"$oid": "b"}, "text": "oak", "on": on})))
    assert [released.get(id)["on"] for id in "ab"] == [on, 7]


def test_parquet_and_csv_name_columns_alike_except_in_format_1(make_index, released, saved, parquet):
    files = saved("ID,Text,Note\na,oak,old\n", "in.csv"), parquet(ID="a", Text="oak", Note="old")
    for file in files:
        corpus = read(file).for_new_index()
        assert corpus.text_fields() == ["text", "note"]
        load(index := make_index(), read(file))
        assert [index.get("a")] == list(corpus) == [{"id": "a", "text": "oak", "note": "old"}]
    load(released, read(files[1]))
    assert released.get("a") == {"id": "a", "text": "oak", "Note": "old"}


def test_nested_cells_take_their_filters_types(make_index, parquet):
    at = [{"year": "2,020.0", "size": Decimal("1.000"), "zip": 7}]
    index = make_index(filters={"At.year": int, "At.size": int, "At.zip": str, "meta.*": "any"})
    load(index, read(parquet(id="a", text="oak", AT=at, Meta={"price": Decimal("1.5"), "code": "7"})))
    where = {"At.year": 2020, "At.size": 1, "At.zip": "7", "meta.price": 1.5, "meta.code": "7"}
    assert index.search("oak", where=where).ids == ["a"]


@pytest.mark.parametrize("key", ["*", "meta.*", "meta.x"])
@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[("7", 7), ("-1.50", -1.5), ("2,5", 2.5), ("TRUE", True), ("", None), ("[1, 'a']", [1, "a"])],
        *((text, text) for text in ["007", "NA", "yes", "1e3", "10.100.200.255", "2024-01-31", "9" * 19]),
    ],
)
def test_a_cell_under_a_filter_of_any_type(saved, key, cell, value):
    [row] = read(saved(f'id,text,Meta.X\n1,1984,"{cell}"\n', "in.csv"), fields=["text"], filters={key: "any"})
    assert repr(row) == repr({"id": "1", "text": "1984", "meta.x": value})


def test_a_doubtful_number_is_not_guessed_under_any(saved):
    file = saved("id;n\na;1,234\n", "in.csv")
    with pytest.raises(BadInput, match=r"line 2: .*--decimal"):
        list(read(file, filters={"*": "any"}))
    assert [row["n"] for mark in ",." for row in read(file, filters={"*": "any"}, decimal=mark)] == [1.234, "1,234"]


def test_a_star_leaves_the_text_to_be_searched(make_index, saved):
    corpus = read(saved("id,title,year,meta.by\na,Oak,1999,Al\nb,1984,1949,Bo\n", "in.csv"), filters={"*": "any"})
    assert corpus.text_fields() == ["title", "meta.by"]
    load(index := make_index(fields=["title"], filters={"*": "any"}), corpus)
    assert index.search("1984 oak", where={"year": {"$lt": 1950}, "meta.by": "Bo"})[0].document["title"] == "1984"


@pytest.mark.parametrize("id", [None, "at.key"])
def test_a_record_nested_past_the_limit_is_blamed_on_its_line(make_index, saved, id):
    file = saved('{"id": "a", "text": "oak", "at": ' + "[" * 150 + "]" * 150 + "}")
    with pytest.raises(BadInput, match="line 1"):
        load(make_index(fields=["text", "at.town"]), read(file, id=id))
