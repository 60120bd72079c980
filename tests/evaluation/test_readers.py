"""Queries and judgments as people save them."""

import gzip
import pickle

import pytest

from diskbm25.evaluation import read_judgments, read_queries
from diskbm25.sources import BadInput


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.jsonl", '{"_id": "007", "text": "oak, elm"}\n\n{"_id": 2, "text": "café"}'),
        ("q.gz", '\ufeff{"QID": "007", "Query": "oak, elm"}\r\n{"id": "2", "title": "x", "text": "café"}\r\n'),
        ("q.tsv", "007\toak, elm\n2\tcafé\n"),
        ("q.tsv", "007\toak, elm\r\n2\tcafé\r\n".encode("utf-16")),
        ("q.txt", '007\t"oak, elm"\t\r\t\t\r2\tcafé\r'),
        ("q.tsv.gz", "My queries\n\nText\tNote\tQuery ID\noak, elm\t\t007\ncafé\tx\t2\n"),
        ("q.csv", '007,"oak, elm"\n2,café\n'),
        ("q.csv", "ID;Text\n007;oak, elm\n;\nID;Text\n2;café\n"),
    ],
)
def test_spellings_of_queries(saved, name, content):
    assert [query[:2] for query in read_queries(saved(name, content))] == [("007", "oak, elm"), ("2", "café")]


def test_plain_queries_are_numbered_by_line(saved):
    found = read_queries(saved("q.txt", 'id, text\n\n"oak; {elm}\n'))
    assert [query[:2] for query in found] == [("1", "id, text"), ("3", '"oak; {elm}')]


def test_plain_queries_may_start_with_numbers_and_brackets(saved):
    lines = ["2020 election", "1066 battle", "3 oaks", "<title> tag", "[1] elm", ".NET"]
    assert [query.text for query in read_queries(saved("q.txt", "\n".join(lines)))] == lines


def test_a_query_keeps_its_other_keys_and_stray_quotes(saved):
    assert next(read_queries(saved("q.jsonl", '{"_id": "a", "text": "oak", "citing": "b"}'))).record["citing"] == "b"
    assert [query.text for query in read_queries(saved("q.tsv", '1\t"oak\n2\telm"\n'))] == ['"oak', 'elm"']


@pytest.mark.parametrize("encoding", ["utf-16-le", "cp1252"])
def test_another_encoding_must_be_named(saved, encoding):
    path = saved("q.tsv", "1\tcafé\n".encode(encoding))
    assert next(read_queries(path, encoding=encoding))[:2] == ("1", "café")
    with pytest.raises(BadInput, match=r"line 1: .*--encoding"):
        list(read_queries(path))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.jsonl", '{"_id": "1", "text": "a"}\n{"_id": "2"', "line 2: this is not a JSON object"),
        ("q.jsonl", '{"_id": null, "text": "a"}', "line 1: a query needs"),
        ("q.tsv", "1\toak\n\n1\telm\n", "line 3: an earlier query has the id '1'"),
        ("q.tsv", "A title\t\n1\toak\n", "line 1: a row must be"),
        ("q.tsv", "No.\tWords\n1\toak\nq2\telm\n", "line 1: 'No., Words' looks like a header"),
        ("q.tsv", "No.\tWords\tNote\n1\toak\ta\n2\telm\tb\n", "line 1: .* looks like a header"),
        ("q.csv", "1,ash\n2,oak, elm\n", "line 2: a row must be"),
        ("q.tsv", "1\tD7\t1\n2\tD8\t1\n", "line 1: a row must be"),
        ("q.tsv", "1\toak\nelm\n", "line 2: a row must be"),
        ("q.tsv", "1\toak\n\telm\n", "line 2: .* empty id"),
        ("q.csv", "id,text\n1,oak, elm\n", "line 2: .* and this row 3"),
        ("q.csv", 'id,text\n1,"oak\n2,elm\n', "line 2: .* quotes"),
        ("q.txt", "My queries\n.I 1\n.W\n\toak\n", "line 1: expected a record's start"),
        ("q.txt", ".I 1\n.W\noak\n\n\n.I 01\n.W\nelm\n", "line 6: an earlier query has the id '1'"),
        ("topics", "Topics 301-350\n\n<TOP>\n<num> 301\n<desc> oak", "line 3: .* no 'title'; .* number, description"),
        ("topics", "<webtrack2009>\n<!--\n-->\n<topic>\n<query>oak</query>", "line 4: this topic has no number"),
        ("topics", "<top>\n<num> 1\n<title> oak\n<num> 2\n<title> elm\n", "line 1: .* a second number"),
        ("topics", '<?xml version="1.0"?>\n<parameters>\n', "line 1: there is no <top>"),
        ("topics", "<parameters>\n<query>\n", "line 2: tags other than"),
        ("q.txt", '[\n  {"_id": "1", "text": "oak"}\n]', "line 1: JSON arrays"),
        ("q.txt", "2 oak\n3 elm\n5 ash\n", "line 1: the lines seem to start with ids"),
        ("q.txt", "wt09-1:oak\nwt09-2:elm\nwt09-3:ash\n", "line 1: the lines seem to start with ids"),
    ],
)
def test_bad_queries_name_their_line(saved, name, content, message):
    with pytest.raises(BadInput, match=f"{name}, {message}"):
        list(read_queries(saved(name, content)))


@pytest.mark.parametrize(
    "content",
    [
        "query-id\tcorpus-id\tscore\n1\t007\t2\n1\ta,b\t0\n2\tc\t-1\n",
        "1 0 007 2\n1  Q0 a,b 0\n\n2 0 c -1\n2 0 c -1",
        "# graded\n1\t0\t007\t2\r\n1 0 a,b\t0\r\n2\t0\tc\t-1\r\n",
        "1\t007\t2.0\t\n1\ta,b\t0\t\n2\tc\t-1\t\n",
        "\ufeffJudgments;;\nScore;Doc ID;QID\n2,0;007;1\n0;a,b;1\n;;\n-1;c;2\n",
        '1,007,2E+00\n1,"a,b",0\n2,c,-1\n',
    ],
)
def test_spellings_of_judgments(saved, content):
    assert read_judgments(saved("qrels", content)) == {"1": {"007": 2, "a,b": 0}, "2": {"c": -1}}


def test_tabs_let_ids_have_spaces(saved):
    assert read_judgments(saved("qrels", "1\tan oak\t1\n1\telm\t0\n")) == {"1": {"an oak": 1, "elm": 0}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 0 a 1\n1 0 b high\n", "line 2: a grade"),
        ("1 0 a 0.5\n1 0 b 1\n", "line 1: a grade"),
        ("1 0 a 1\n1 0 a 2\n", "line 2: 'a' already has another grade"),
        ("1 a 1\n1 an oak 1\n", "line 2: every row"),
        ("1 Q0 a 1 2.5 run\n", "line 1: every row"),
    ],
)
def test_bad_judgments_name_their_line(saved, content, message):
    with pytest.raises(BadInput, match=message):
        read_judgments(saved("qrels", content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.tsv", "1\toak\tAll about oaks\n2\tred elm\t\n"),
        ("q.csv", '1,oak,"All, about oaks",2020\n2,red elm,,2021\n'),
        ("q.txt", "1\tQ0\toak\n2\tQ0\tred elm\n"),
        ("q.tsv", "1\t2020-01-31\ten\toak\n2\t2021-01-31\tde\tred elm\n"),
        ("q.tsv", "1\ttrain\toak\n2\ttrain\tred elm\n"),
    ],
)
def test_queries_with_no_header_and_more_columns(saved, name, content):
    assert [query[:2] for query in read_queries(saved(name, content))] == [("1", "oak"), ("2", "red elm")]


@pytest.mark.parametrize("content", ["1\toak\n", "1\toak\tnote\n", "oak\n"])
def test_queries_pickle(saved, content):
    [query] = read_queries(saved("q.txt", content))
    assert pickle.loads(pickle.dumps(query)) == query
