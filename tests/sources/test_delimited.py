from datetime import date, datetime

import pytest

from diskbm25 import sources
from diskbm25.sources import BadInput

CLEAN = 'id,text,year\n007,"oak, ""elm""",1999\nb,é; ash,\n'
ROWS = [{"id": "007", "text": 'oak, "elm"', "year": 1999}, {"id": "b", "text": "é; ash", "year": None}]


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(sources.read(tmp_path / name, **options))

    return read


@pytest.mark.parametrize("name", ["in.csv", "in.TSV"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("id,text,year", "ID, Text ,YEAR"),
        CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("\n", ",,\n"),
        "Trees, by year\nExported,2024-01-01,\n\n" + CLEAN,
        CLEAN.replace("\nb", "\nid,text,year\nb"),
        'sep=;\nid;text;year\n007;"oak, ""elm""";1999\nb;"é; ash";\n',
        'id\ttext\tyear\n007\toak, "elm"\t1999\nb\té; ash\n',
    ],
)
def test_tables_as_people_save_them(read, content, name):
    assert read(content, name, filters={"year": int}) == ROWS


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("cell", ["ID", "text"])
def test_a_cell_like_a_columns_name_is_no_header(read, cell, gap):
    content = f"code,name\nHI,Hawaii\n{cell},Idaho\nIL,Illinois\n".replace("\n", "\n" + gap)
    assert [record["code"] for record in read(content, number=True)] == ["HI", cell, "IL"]
    with pytest.raises(BadInput, match="no column 'id'"):
        read(content)


@pytest.mark.parametrize("rest", ["\nid,name\na,oak\n", "id,text\na,oak\n"])
def test_labels_and_values_above_a_header_as_narrow(read, rest):
    assert [list(record.values()) for record in read(f"Report,Trees\nYear,2024\n{rest}")] == [["a", "oak"]]


@pytest.mark.parametrize("options", [{"id": "name"}, {"number": True, "fields": ["body"]}])
def test_a_column_that_is_asked_for_marks_the_header(read, options):
    assert [record["body"] for record in read("Trees, 2024\nname,body\noak,big\n", **options)] == ["big"]


def test_a_title_padded_to_the_width_of_the_header(read):
    assert read("Exported,2024,\nID,Name,Year\na,oak,1\n") == [{"id": "a", "name": "oak", "year": "1"}]


def test_long_cells_and_quoted_line_breaks(read):
    text = "oak\n" * 50_000
    assert read(f'id,text\na,"{text}"\nb,elm') == [{"id": "a", "text": text}, {"id": "b", "text": "elm"}]
    with pytest.raises(BadInput, match="line 5: the row has 3 cells"):
        read('title\nid,text\na,"oak\nelm"\nb,oak,elm\n')


@pytest.mark.parametrize(("content", "line"), [("\tOak.\n1\tElm.\n", 1), ("1\tElm.\n\tOak.\n", 2)])
def test_a_row_that_lacks_its_id_is_no_title(read, content, line):
    with pytest.raises(BadInput, match=f"line {line}: the id is empty"):
        read(content, "in.tsv")
    assert read("\ttext\n0\tOak.\n", "in.tsv") == [{"id": "0", "text": "Oak."}]


def test_quotes_that_join_whole_rows_are_ambiguous(read):
    content = 'id\ttext\n1\t"oak\n2\telm\n3\t5 foot 2"\n'
    with pytest.raises(BadInput, match=r"line 2: quotes join 3 lines.*raw-tsv"):
        read(content, "in.tsv")
    assert [len(read(content, "in.tsv", format=format)) for format in ("raw-tsv", "csv")] == [3, 1]
    assert read('id\ttext\n1\t"oak\nelm"\n', "in.tsv") == [{"id": "1", "text": "oak\nelm"}]


def test_ms_marco_has_no_header_and_its_quotes_are_text(read):
    assert read('0\t"oak, elm\n1\tash"\n', "in.tsv") == [{"id": "0", "text": '"oak, elm'}, {"id": "1", "text": 'ash"'}]
    assert read('Trees\t\n0\t"""oak"""\t\n', "in.tsv") == [{"id": "0", "text": '"oak"'}]
    assert read("D1\thttp://a\tOak\telm", "in.tsv") == [{"id": "D1", "url": "http://a", "title": "Oak", "text": "elm"}]
    assert read('id\ttext\na\t"Oak" she said\n', "in.tsv") == [{"id": "a", "text": '"Oak" she said'}]
    with pytest.raises(BadInput, match=r"line 1: there is no column 'id'.*\['docno', 'text'\]"):
        read("docno\ttext\n1\toak\n", "in.tsv")


def test_columns_ids_and_gaps_as_the_options_name_them(read):
    assert read("oak;7\n", columns=["text", "id"]) == [{"id": "7", "text": "oak"}]
    assert read("Text\noak; elm\nash; yew\n", number=True)[1] == {"id": "2", "text": "ash; yew"}
    assert read(
        "abstract,Paper_ID,title\nNO_CONTENT,p,Oak\n", id="paper_id", missing="NO_CONTENT", fields=["Title"]
    ) == [{"abstract": "", "paper_id": "p", "Title": "Oak", "id": "p"}]


def test_encodings(read):
    assert read(CLEAN.encode("cp1252"), encoding="cp1252", filters={"year": "int"}) == ROWS
    with pytest.raises(BadInput, match=r"line 3: this is not UTF-8; .*--encoding"):
        read(CLEAN.encode("cp1252"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('id,text\na,"oak\nb,elm\n', "line 2: a quoted cell does not end"),
        ("id,text\n,oak\n", "line 2: the id is empty"),
        ("id,text\na,oak\n2 rows\n", "line 3: the row has 1 cell"),
        ("id,text,year\na,oak,1\nTotal,,1\n", "line 3: this is a row of totals"),
        ("id,text,text\n", "line 1: two columns are named 'text'"),
        ("docno,text,language\n1,pohon,id\n", "line 1: there is no column 'id'.*--number"),
    ],
)
def test_bad_tables(read, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("kind", "cell", "options", "value"),
    [
        (int, "2018.0", {}, 2018),
        (int, "-1,234,567", {}, -1234567),
        (int, "1 234", {}, 1234),
        (int, "1.000", {"decimal": ","}, 1000),
        (int, "N/A", {}, None),
        (float, "0,125", {}, 0.125),
        (float, "1.234,5", {}, 1234.5),
        (float, "1,234.5", {}, 1234.5),
        (float, "1.5e3", {}, 1500.0),
        (bool, "Yes", {}, True),
        (str, "NA", {}, "NA"),
        (str, "['oak', 'elm']", {}, ["oak", "elm"]),
        (str, "[draft]", {}, "[draft]"),
        (date, "31.01.2024", {}, date(2024, 1, 31)),
        (date, "Jan 31, 2024", {}, date(2024, 1, 31)),
        (date, "01/02/24", {"date_format": "%d/%m/%y"}, date(2024, 2, 1)),
        (datetime, "1/31/2024 2:05 PM", {}, datetime(2024, 1, 31, 14, 5)),
    ],
)
def test_filter_columns_are_typed(read, kind, cell, options, value):
    [row] = read(f'id;value\na;"{cell}"\n', filters={"value": kind}, **options)
    assert repr(row["value"]) == repr(value)


@pytest.mark.parametrize(
    ("kind", "cell", "cause"),
    [
        (float, "1,234", "could be 1234 or 1.234; give --decimal"),
        (float, "1.234", "could be 1.234 or 1234"),
        (int, "2.000", "could be"),
        (int, "2.5", "not a whole number"),
        (float, "$5", "not a number"),
        (date, "01/02/2024", "could be 2024-01-02 or 2024-02-01.*--date-format"),
        (date, "31/01/24", "not a date"),
        (bool, "maybe", "not true or false"),
    ],
)
def test_a_doubtful_cell_is_never_guessed(read, kind, cell, cause):
    with pytest.raises(BadInput, match=f"line 2: .* in column 'value' .*{cause}"):
        read(f"id;value\na;{cell}\n", filters={"value": kind})


def test_a_point_is_decimal_where_commas_separate(read):
    assert read("id,value\na,1.234\n", filters={"value": float})[0]["value"] == 1.234


@pytest.mark.parametrize("mark", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_names_the_encoding(read, mark):
    assert read(f"\ufeff{CLEAN}".encode(mark), filters={"year": int}) == ROWS


@pytest.mark.parametrize("rows", ["oak,40,\ntotal,42,\nelm,2,\n", "Total,42,\n", "oak,40,\nelm,2,a\ntotal,42,\n"])
def test_a_record_may_start_with_the_word_total(read, rows):
    records = read(f"word,count,note\n{rows}", id="word")
    assert [record["id"] for record in records] == [row.split(",")[0] for row in rows.split()]
