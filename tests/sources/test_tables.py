from datetime import datetime
from decimal import Decimal

import pytest

from diskbm25 import Index, InvalidArgument
from diskbm25.sources import BadInput, load, read

pandas = pytest.importorskip("pandas")
pyarrow = pytest.importorskip("pyarrow")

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
