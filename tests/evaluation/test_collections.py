"""TREC's and SMART's queries, judgments and runs, in the layouts that they are distributed in."""

import pytest

from diskbm25.evaluation import read_judgments, read_queries, read_run
from diskbm25.sources import BadInput

CLASSIC = """<top>
<head> Tipster Topic Description
<num> Number:  051
<dom> Domain:  Forestry
<title> Topic:  Oak R&D

<desc> Description:
Document will discuss oaks
of < 3 m &amp; their wood.

<narr> Narrative:
Elms are not relevant.

<fac> Factor(s):
<nat> Nationality: any
</fac>
<def> Definition(s):
</top>

<top>

<num> Number: 100 </num>
<title>
Red elm
</title>
<desc>
Description of elms.
<narr> Narrative
Any elm.
</top>
"""
DECLARATIONS = "<!ELEMENT topic (query, description, subtopic*)>\n" * 25
WEB = f"""<?xml version="1.0"?>
<!DOCTYPE webtrack [\n{DECLARATIONS}]>
<webtrack2009>
<!-- <topic number="9"><query>withdrawn</query></topic> -->
<topic number="51"
       type="faceted">
  <query>Oak R&amp;D</query>
  <description>Document will discuss <i>oaks</i> of &lt; 3 m <![CDATA[& their]]> wood.
  </description>
  <subtopic number="1" type="inf">Acorns</subtopic>
</topic><topic number='100'><query>Red elm</query><description>Description of elms.</description></topic>
</webtrack2009>
"""


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode())
        return tmp_path / name

    return save


def texts(path, **options):
    return {query.id: query.text for query in read_queries(path, **options)}


@pytest.mark.parametrize(
    "content", [CLASSIC, "\ufeff" + CLASSIC.replace("\n", "\r\n"), WEB], ids=["sgml", "dos", "xml"]
)
def test_a_topics_fields(saved, content):
    path = saved("topics.51-100", content)
    assert texts(path) == {"51": "Oak R&D", "100": "Red elm"}
    described = {"51": "Document will discuss oaks of < 3 m & their wood.", "100": "Description of elms."}
    assert texts(path, field="desc") == texts(path, field="description") == described
    assert texts(path, field=["query", "Description"])["100"] == "Red elm Description of elms."
    with pytest.raises(BadInput, match=r"query '51' has no 'titel'; choose among .*title"):
        texts(path, field=["description", "titel"])


def test_labels_are_no_part_of_a_field(saved):
    assert texts(saved("topics", CLASSIC), field="narr") == {"51": "Elms are not relevant.", "100": "Any elm."}


@pytest.mark.parametrize(
    "content",
    [
        "<top>\n<num> Number: MB007 </num>\n<query> oak </query>\n<querytime> Tue Feb 08 </querytime>\n</top>",
        "<TOP><NUM>7</NUM><EN-title>oak</EN-title></TOP>",
        '<topics task="trials">\n<topic number="7">\noak\n</topic>\n</topics>',
    ],
)
def test_other_tracks_topics(saved, content):
    assert texts(saved("topics", content)) == {"7": "oak"}


def test_a_field_of_a_table_or_of_json(saved):
    assert texts(saved("q.tsv", "id\ttext\tLong\n1\toak\ttall oak\n"), field="Long") == {"1": "tall oak"}
    assert texts(saved("q.jsonl", '{"_id": "1", "text": "oak", "x": "elm"}'), field=["x", "text"]) == {"1": "elm oak"}
    with pytest.raises(BadInput, match="this file has no fields"):
        texts(saved("q.txt", "oak\n"), field="title")


def test_smarts_queries(saved):
    path = saved("query.text", ".I 01\n.W\n tall\noak\n.N\n 1. Asked by\n \n.I 3\n.T\nElms\n.A\nX, Y.\n.W\nred\n.I 0\n")
    assert texts(path) == {"1": "tall oak", "3": "red"}
    assert texts(path, field=["title", "text"]) == {"1": "tall oak", "3": "Elms red"}


def test_cranfields_queries_go_by_position(saved):
    def records(numbers):
        return "".join(f".I {number:03}\n.W\noak {number}\n" for number in numbers)

    assert texts(saved("cran.qry", records([1, 2, 4]))) == {"1": "oak 1", "2": "oak 2", "3": "oak 4"}
    assert texts(saved("renamed", records([*range(1, 225), 365])))["225"] == "oak 365"


@pytest.mark.parametrize(
    "content",
    [
        "01 0046  0 0\n01 1410  0 0\n10 0007  0 0\n",
        "     1     46\t0\t0.000000\r\n     1   1410\t0\t0.000000\r\n    10      7\t0\t0.000000\r\n",
        '"1   46"\t"0"\t"0"\n1 1410\t0.0\t0.0\n10,7,0E+00,0.00E+00\n',
        "1 0 46 1\n1 0 1410 1\n10 0 7 1\n",
    ],
    ids=["cacm", "cisi", "saved again", "med"],
)
def test_smarts_judgments(saved, content):
    assert read_judgments(saved("rel", content)) == {"1": {"46": 1, "1410": 1}, "10": {"7": 1}}


def test_judgments_that_only_resemble_smarts(saved):
    assert read_judgments(saved("rel", "1 0 0 0\n2 0 0 0\n")) == {"1": {"0": 0}, "2": {"0": 0}}
    with pytest.raises(BadInput, match="line 3: the other rows are SMART's"):
        read_judgments(saved("rel", "1 5 0 0\n1 6 0 0\n1 7\n"))


def test_cranfields_codes_are_turned_round(saved):
    rows = "1 10 1 \n1 11 2 \n1 12 3 \n1 13 4 \n1 14 -1\n"
    assert read_judgments(saved("cranqrel", rows)) == {"1": {"10": 4, "11": 3, "12": 2, "13": 1, "14": 0}}
    as_given = {"1": {"10": 1, "11": 2, "12": 3, "13": 4, "14": -1}}
    assert read_judgments(saved("other", rows)) == as_given
    assert read_judgments(saved("cranqrel", "query doc grade\n" + rows)) == as_given
    for code in 1, 4:  # A whole copy is turned round under any name, unless that has been done already.
        whole = "".join(f"{query} 7 {code}\n{query} 8 -1\n" for query in range(1, 226))
        assert read_judgments(saved("renamed", whole))["225"]["7"] == 1


@pytest.mark.parametrize(
    "content", ["1 Q0 a,b 1 2.5 x\n\n1\tQ0\t07\t2\t-1e-3\tx\r\n", '1,Q0,"a,b",0,2.5,x\n1,0,07,0,-.001,x']
)
def test_a_run(saved, content):
    assert read_run(saved("run", content)) == {"1": {"a,b": 2.5, "07": -0.001}}


@pytest.mark.parametrize(
    ("row", "message"),
    [("1 0 b 1", "every row"), ("1 Q0 b 2 nan x", "a score"), ("1 Q0 a 2 1 x", "'a' is already a hit")],
)
def test_a_bad_run_names_its_line(saved, row, message):
    with pytest.raises(BadInput, match=f"line 2: {message}"):
        read_run(saved("run", f"1 Q0 a 1 2 x\n{row}\n"))


def test_a_run_with_every_cell_in_quotes(saved):
    quoted = '"1"\t"Q0"\t"a"\t"1"\t"2.5"\t"x"\n'
    assert read_run(saved("quoted", quoted)) == {"1": {"a": 2.5}}
