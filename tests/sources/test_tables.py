from datetime import datetime
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import numpy
import pytest

from diskbm25 import Index, InvalidArgument
from diskbm25.sources import BadInput, load, read

pandas = pytest.importorskip("pandas")
pyarrow = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")

COLUMNS = {
    "ID": ["007", "b"],
    "title": [None, "Elm"],
    "Text": ["oak", "elm"],
    "year": [1999, None],
    "tags": [["x", "y"], []],
    "on": [None, datetime(2024, 1, 31)],
    "price": [Decimal("1.50"), None],
}


@pytest.fixture(params=["pandas", "indexed", "arrow", "reader", "parquet", "parts"])
def table(request, tmp_path):
    frame, arrow = pandas.DataFrame(COLUMNS), pyarrow.table(COLUMNS)
    (parts := tmp_path / "parts").mkdir()
    frame[:1].to_parquet(parts / "0.parquet", schema=arrow.schema)
    frame[1:].to_parquet(parts / "1.parquet", schema=arrow.schema)
    frame.to_parquet(file := tmp_path / "in.parquet")
    tables = {"pandas": frame, "indexed": frame.set_index("ID"), "arrow": arrow, "reader": arrow.to_reader()}
    return {**tables, "parquet": file, "parts": parts}[request.param]


def test_every_kind_of_table_gives_the_same_index(tmp_path, table):
    with Index.create(tmp_path / "new", filters={"year": int, "tags": str, "on": datetime, "price": float}) as index:
        assert load(index, read(table)).added == 2
        first = {"id": "007", "title": None, "text": "oak", "year": 1999, "tags": ["x", "y"], "on": None, "price": 1.5}
        assert index.get("007") == first
        assert index.search("oak elm", where={"on": "2024-01-31"}).ids == ["b"]


def test_a_gap_in_the_first_row_does_not_hide_a_field(table):
    assert read(table, filters={"tags": str, "price": float}).text_fields() == ["title", "Text"]


def test_a_missing_id_is_placed_and_leaves_the_others_whole():
    documents = iter(read(pandas.DataFrame({"id": [1, None], "text": ["oak", "elm"]})))
    assert repr(next(documents)["id"]) == "1"
    with pytest.raises(BadInput, match="the table, row 2: the id is empty"):
        next(documents)


def test_what_is_not_a_table(tmp_path):
    (tmp_path / "in.parquet").write_text("oak")
    with pytest.raises(BadInput, match=r"cannot read .* as Parquet"):
        list(read(tmp_path / "in.parquet"))
    with pytest.raises(InvalidArgument, match="a path, or a pandas or Arrow table"):
        list(read(5))


@pytest.mark.parametrize("zones", [["1", "-2", None], ["1", "a b/c=d", None], ["007", "8", "3000000000"]])
def test_the_names_of_folders_are_columns_as_in_arrow(tmp_path, zones):
    table = pyarrow.table({"id": ["a", "b", "c"], "text": ["oak"] * 3, "year": [2020, 2021, 2020], "zone": zones})
    parquet.write_to_dataset(table, folder := tmp_path / "run=1", partition_cols=["year", "zone"])
    expected = parquet.read_table(folder).to_pylist()
    assert list(read(folder)) == [{key: row[key] for key in table.schema.names} for row in expected]
    with Index.create(tmp_path / "new", filters={"year": int}) as index:
        load(index, read(folder))
        assert sorted(index.search("oak", where={"year": 2020}).ids) == ["a", "c"]


def test_the_times_that_spark_writes_keep_their_years(tmp_path):
    times = [datetime(9999, 12, 31, 23, 59, 59, 999999), datetime(1, 1, 1), datetime(2024, 1, 31)]
    table = pyarrow.table({"id": [1, 2, 3], "on": times, "all": [[time] for time in times]})
    parquet.write_table(table, tmp_path / "in.parquet", use_deprecated_int96_timestamps=True)
    assert list(read(tmp_path / "in.parquet")) == table.to_pylist()


def test_a_time_past_the_year_9999_is_placed():
    with pytest.raises(BadInput, match="row 2: the value in column 'on' cannot be read"):
        list(read(pyarrow.table({"id": [1, 2], "on": pyarrow.array([0, 10**12], pyarrow.timestamp("s"))})))


def test_a_frame_gives_the_index_that_its_records_give(tmp_path):
    time, filters = numpy.datetime64("2024-01-31T09:30:00.000001", "ns"), {"on": datetime, "n": int, "key": str}
    records = [
        {"id": 7.0, "text": 1999.0, "on": time, "n": Decimal("1.000"), "key": UUID(int=1)},
        {"id": UUID(int=2), "text": Path("oak/elm"), "on": numpy.array([time]), "n": Decimal("NaN"), "key": pandas.NA},
        {"id": Path("c"), "text": ["oak", pandas.NA], "on": [pandas.NaT], "n": [pandas.NA], "key": Path("a")},
    ]
    tests = [{"on": "2024-01-31T09:30:00.000001"}, {"on": None}, {"n": 1}, {"n": None}, {"key": UUID(int=1)}, {}]
    answers = []
    for name, documents in ("added", records), ("read", read(pandas.DataFrame(records, dtype=object), filters=filters)):
        with Index.create(tmp_path / name, filters=filters) as index:
            index.add(documents)
            found = [index.search("1999 oak", where=test).ids for test in tests]
            answers.append((found, [index.get(id)["on"] for id in found[-1]]))
    assert answers[0] == answers[1]
    assert all(answers[0][0])


def test_a_cell_that_holds_itself_is_placed():
    endless = []
    endless.append(endless)
    with pytest.raises(BadInput, match=r"row 1: the value in column 'x' .* nested too deeply"):
        list(read(pandas.DataFrame({"id": [1], "x": [{"a": endless}]})))
