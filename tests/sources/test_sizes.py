"""Small files that unpack into very large ones are refused, and large records that are real are read."""

import gzip
import json
import subprocess
import sys
import tracemalloc

import pytest

from diskbm25.evaluation import read_judgments, read_queries
from diskbm25.sources import BadInput, read
from diskbm25.sources.readers import jsonlines, jsonsize
from diskbm25.textfiles import streams

MANY = 1_000_000
HEADER = "id,text\n1,oak\n"


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(gzip.compress(content.encode(), 1) if name.endswith(".gz") else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("reader", "name", "start", "piece"),
    [
        (read, "in.csv.gz", "", ","),
        (read, "in.csv", "", "a,"),
        (read, "in.csv.gz", HEADER, ","),
        (read, "in.csv.gz", HEADER, '"",'),
        (read, "in.csv.gz", HEADER, '"\n",'),
        (read, "in.tsv.gz", 'id\ttext\n"a"b', "\t"),
        (read_queries, "q.csv.gz", "", ","),
        (read_queries, "q.tsv.gz", "1\toak\n2", "\t"),
        (read_judgments, "qrels.gz", "1 0 a 1\n", "a "),
        (read_judgments, "qrels.gz", "1,a,1\n", ","),
    ],
)
def test_a_row_of_too_many_cells(saved, reader, name, start, piece):
    with pytest.raises(BadInput, match=r"line \d: the row has over 100,000 cells"):
        list(reader(saved(name, start + piece * (MANY // 4))))


def test_the_cells_of_such_a_row_are_never_made(saved):
    path, size = saved("in.csv.gz", HEADER + "," * 16 * MANY), 16 * MANY
    tracemalloc.start()
    try:
        with pytest.raises(BadInput, match="line 3: the row has over"):
            list(read(path))
        assert tracemalloc.get_traced_memory()[1] < 4 * size  # a list of them takes 8 bytes for each
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("text", ['a, "b", ' * 60_000, "a,b\n" * 110_000], ids=["line", "lines"])
def test_separators_inside_a_long_cell_are_text(saved, text):
    path = saved("in.csv", HEADER + '2,"' + text.replace('"', '""') + '"\n')
    assert list(read(path))[1]["text"] == text
    assert list(read_queries(path))[1].text == text.strip()


def test_reading_leaves_the_limit_of_the_csv_module_alone(saved):
    program = """if True:
        import csv, sys
        csv.field_size_limit(10)
        from diskbm25.sources import read
        for record in read(sys.argv[1], progress=lambda size: print(csv.field_size_limit())):
            print(csv.field_size_limit())
    """
    output = subprocess.check_output([sys.executable, "-c", program, saved("in.csv", HEADER + "2," + "a" * MANY)])
    assert set(output.split()) == {b"10"}


@pytest.mark.parametrize("reader", [read_queries, read_judgments])
def test_a_line_too_long_for_a_query_or_a_judgment(saved, reader):
    with pytest.raises(BadInput, match="line 1: the line has over 8,388,608 characters"):
        list(reader(saved("in.gz", "," * 9 * MANY)))


@pytest.mark.parametrize(
    ("reader", "name", "start", "blank"),
    [
        (read, "in.csv", HEADER, ",\n"),
        (read, "in.jsonl", '{"id": 1}\n', " \n"),
        (read, "in.json", '[{"id": 1}\n', "\n"),
        (read_queries, "q.tsv", "1\toak\n", "\t\n"),
        (read_judgments, "qrels", "1 0 a 1\n", "\n"),
    ],
)
def test_endless_blank_lines(saved, monkeypatch, reader, name, start, blank):
    for module in streams, jsonlines:
        monkeypatch.setattr(module, "BLANK_LINES", 50)
    assert list(reader(saved(name, start + blank * 50 + "]" * name.endswith(".json"))))
    with pytest.raises(BadInput, match="over 50 lines in a row are blank"):
        list(reader(saved(name, start + blank * 51)))


@pytest.mark.parametrize("layout", ["{}\n{}\n", "[{}, {}]"])
def test_json_of_too_many_values(saved, monkeypatch, layout):
    for module in jsonsize, jsonlines:
        monkeypatch.setattr(module, "RECORD_VALUES", 100_000)
    records = [{"id": 1, "text": '\\",[{' * 200_000 + "\\"}, {"id": 2, "vector": [0] * 99_000}]
    assert list(read(saved("in.json", layout.format(*map(json.dumps, records))))) == records
    records[1]["vector"] = [[]] * 200_000
    with pytest.raises(BadInput, match="the record has over 100,000 values"):
        list(read(saved("in.json", layout.format(*map(json.dumps, records[::-1])))))
