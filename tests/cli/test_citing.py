import gzip
import json
import os
from pathlib import Path

import pytest

from .conftest import write_lines

pytest.importorskip("gensim")

PARAGRAPH = "A sorted tree has nodes as wide as disk pages [1], and frequent symbols get short codes [2]."
PAPERS = """abstract,journal,keywords,paper_id,title,year
"Oak trees, and their wood",Forests,,5c1,On oak,2001
NO_CONTENT,Forests,elm,5c2,Elm trees,2002
Ash trees burn well,,,=5c3,On ash,
"""
DESCRIPTIONS = """description_id,paper_id,description_text
d1,5c2,"Trees such as elm, [[**##**]]."
d2,5c1,Wood [[**##**]] of elm [[**##**]]
d2,5c2,Wood [[**##**]] of elm [[**##**]]
d3,5c1,NO_CONTENT
"""


def test_a_paragraph_prints_titles_by_marker_and_then_its_papers(cli, notes):
    lines = cli("cite", "match", notes, PARAGRAPH, "--method", "bm25").out.splitlines()
    assert lines[:2] == ["[1]\tbtree\tB-tree", "[2]\thuffman\tHuffman coding"]
    assert [line[0] for line in lines[2:]] == ["1", "2", "3"]


def test_a_file_of_paragraphs_gives_rows_like_the_json_of_one(cli, notes):
    assert cli("cite", "prepare", notes, "--json").json == {"papers": 16, "embedded": 16, "removed": 0}
    flags = "--recall", "sif:3,bm25:3", "--rerank", "bm25:2,idf"
    one = cli("cite", "match", notes, PARAGRAPH, "--json", *flags).json
    assert [paper["score"] for paper in one["papers"]] == sorted((p["score"] for p in one["papers"]), reverse=True)
    write_lines("q.jsonl", {"_id": "a", "text": PARAGRAPH}, {"_id": "b", "text": "zebra [1]"})
    assert cli("cite", "match", notes, "--queries", "q.jsonl", "--output", "m.jsonl", *flags).status == 0
    rows = Path("m.jsonl").read_text()
    assert list(map(json.loads, rows.splitlines())) == [
        {"id": "a", **one},
        {"id": "b", "papers": [], "markers": {"1": None}},
    ]
    assert cli("cite", "match", notes, "--queries", "q.jsonl", *flags).out == rows
    assert cli("cite", "match", notes, "--queries", "q.jsonl", "--output", "-", *flags).out == rows
    assert cli("cite", "match", notes, "--queries", "q.jsonl", "--output", "m.jsonl.gz", *flags).status == 0
    assert gzip.decompress(Path("m.jsonl.gz").read_bytes()).decode() == rows


def test_links_and_pipes_are_written_through_and_pipes_not_read(cli, notes):
    match = "cite", "match", notes, "--method", "bm25", "--queries"
    rows = cli(*match, write_lines("q.jsonl", {"_id": "a", "text": PARAGRAPH})).out
    os.symlink("real", "link")
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        assert [cli(*match, "q.jsonl", "--output", name).status for name in ("link", "pipe")] == [0, 0]
        assert pipe.read() == Path("real").read_text() == rows
    assert "save them to a file" in cli(*match, "pipe").err


def test_a_paragraph_with_too_many_markers_is_named_before_any_work(cli, notes):
    write_lines("q.jsonl", {"_id": "a", "text": PARAGRAPH}, {"_id": "b", "text": "[1-50]" * 5})
    done = cli("cite", "match", notes, "--queries", "q.jsonl", "--method", "bm25")
    assert (done.out, "q.jsonl, paragraph 'b': " in done.err) == ("", True)


@pytest.mark.parametrize("respell", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").replace("n_id", "n ID")])
def test_the_wsdm_files_work_as_they_come(cli, respell):
    Path("papers.csv").write_text(PAPERS)
    Path("train.csv").write_bytes(respell(DESCRIPTIONS).encode())
    reading = "--id", "paper_id", "--fields", "title,abstract,keywords", "--missing", "NO_CONTENT"
    assert cli("index", "p.idx", "papers.csv", *reading).status == 0
    done = cli("cite", "match", "p.idx", "--queries", "train.csv", "--output", "a.csv", "--method", "bm25")
    assert done.status == 0
    assert "2 paragraphs got fewer than 3 papers" in done.err
    assert Path("a.csv").read_text() == "d1,5c2,5c1,'=5c3\nd2,5c2,5c1,\nd3,,,\n"
    found = cli("cite", "eval", "p.idx", "--queries", "train.csv", "--method", "bm25", "--json").json
    assert (found["bm25"]["paragraphs"], found["bm25"]["map3"]) == (3, pytest.approx(2 / 3))


def test_eval_prints_a_row_a_method(cli, notes):
    write_lines("q.jsonl", {"_id": "a", "text": PARAGRAPH, "markers": {"1": "btree", "[2]": "huffman"}})
    Path("qrels.tsv").write_text("a\tbtree\t1\na\thuffman\t1\n")
    done = cli("cite", "eval", notes, "--queries", "q.jsonl", "--qrels", "qrels.tsv", "--method", "bm25")
    assert done.out.splitlines()[1].split("\t")[:5] == ["bm25", "1.0000", "1.0000", "1.0000", "0.0000"]
    Path("qrels.tsv").write_text("a\tbtree\t1\na\tzebra\t1\n")
    done = cli("cite", "eval", notes, "--queries", "q.jsonl", "--qrels", "qrels.tsv", "--method", "bm25")
    assert "lacks 1 cited paper, such as 'zebra'" in done.err


def test_a_model_that_the_method_does_not_use_is_pointed_out(cli, notes):
    done = cli("cite", "match", notes, PARAGRAPH, "--method", "bm25", "--bi-encoder", "mine")
    assert (done.status, done.err) == (0, "Warning: --bi-encoder is not used, as the method bm25 ranks by bm25\n")


def test_training_without_negatives_says_why(cli, notes):
    write_lines("q.jsonl", {"_id": "a", "text": PARAGRAPH, "paper_id": "btree"})
    assert "give more labelled paragraphs" in cli("cite", "train", notes, "--queries", "q.jsonl").err


@pytest.mark.model
def test_the_default_from_index_to_training(cli, notes):
    write_lines("q.jsonl", *({"_id": id, "text": PARAGRAPH, "paper_id": id} for id in ("btree", "huffman", "bloom")))
    write_lines("t.jsonl", *({"_id": id, "text": f"disk tree {id}", "paper_id": id} for id in ("btree", "heap")))
    assert cli("cite", "prepare", notes).status == 0
    markers = cli("cite", "match", notes, PARAGRAPH, "--json").json["markers"]
    assert [paper["id"] for paper in markers.values()] == ["btree", "huffman"]
    assert "--method trained-bi-encoder. There are too few" in cli("cite", "train", notes, "--queries", "t.jsonl").out
    assert cli("cite", "train", notes, "--queries", "t.jsonl", "--model", "blend", "--json").json["paragraphs"] == 0
    found = cli("cite", "eval", notes, "--queries", "q.jsonl", "--json").json
    assert {"bm25", "sif", "classic", "hybrid", "pair-classifier", "trained-bi-encoder"} < found.keys()


@pytest.mark.parametrize(
    ("arguments", "status", "advice"),
    [
        (["match"], 2, "PARAGRAPH or --queries"),
        (["match", "oak", "--output", "m.jsonl"], 2, "go with --queries"),
        (["match", "oak", "--recall", "bm25:many"], 2, "names with numbers"),
        (["match", "oak", "--method", "bm25", "-k", "0"], 1, "k must be"),
        (["match", "--queries", "q.jsonl", "--output", "q.jsonl"], 1, "another file"),
        (["match", "--queries", "q.jsonl", "--output", "m.jsonl", "--method", "sif"], 1, "cite prepare"),
        (["match", "--queries", "q.jsonl", "--output", "no/m.jsonl", "--method", "bm25"], 1, "no/m.jsonl: its folder"),
        (["train", "--queries", "q.jsonl"], 1, "--qrels"),
        (["prepare", "--dimensions", "0"], 1, "dimensions"),
    ],
)
def test_a_mistake_is_explained_and_leaves_no_file(cli, notes, arguments, status, advice):
    write_lines("q.jsonl", {"_id": "a", "text": PARAGRAPH})
    done = cli("cite", arguments[0], notes, *arguments[1:])
    assert (done.status, advice in done.err) == (status, True), done.err
    assert sorted(path.name for path in Path().iterdir()) == ["notes.idx", "q.jsonl"]
