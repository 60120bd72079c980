"""Runs and their measures."""

import json
from math import log2
from pathlib import Path

import pytest

from diskbm25 import Index
from diskbm25.evaluation import evaluate, read_queries, runs

from .conftest import write_lines

EVAL = "eval", "trees", "--queries", "q.tsv", "--qrels", "qrels"


@pytest.fixture
def trees(cli, monkeypatch):
    """Query 1 finds its document second, unless b is 0; 2 first; 3 finds nothing; and 4 is not judged."""
    monkeypatch.setattr(runs, "_QUERIES_PER_BATCH", 2)
    with Index.create("trees") as index:
        texts = {"short": "oak", "long one": "oak oak ash fir yew box bay fig", "2": "elm"}
        index.add({"id": id, "text": text} for id, text in texts.items())
    Path("q.tsv").write_text("1\toak\n2\telm\n3\tpalm\nq 4\tfig\n")
    Path("qrels").write_text("1\tlong one\t1\n2\t2\t1\n3\tshort\t1\n")


def test_a_generator_of_ids_serves_every_query(trees):
    queries, judgments = list(read_queries("q.tsv")), {"1": {"short": 1}, "2": {"2": 1}, "3": {"2": 1}}
    with Index.open("trees") as index:
        assert [len(hits) for _, hits in runs.search_queries(index, queries, ids=index.ids())] == [2, 1, 0, 1]
        found = evaluate(index, queries, judgments, measures="R@5", b=[0, 1], ids=index.ids())
    assert [point.measures["R@5"] for point in found.grid] == pytest.approx([2 / 3] * 2)


def test_a_run_has_six_columns_and_exact_scores(cli, trees):
    rows = [line.split() for line in cli("search", "trees", "--queries", "q.tsv", "--tag", "my run").out.splitlines()]
    assert [" ".join(row[:4] + row[5:]) for row in rows] == [
        "1 Q0 short 1 my%20run",
        "1 Q0 long%20one 2 my%20run",
        "2 Q0 2 1 my%20run",
        "q%204 Q0 long%20one 1 my%20run",
    ]
    with Index.open("trees") as index:
        assert [float(row[4]) for row in rows[:2]] == index.search("oak").scores


def test_a_run_with_no_hits_warns_of_the_columns_order(cli, trees):
    Path("swapped.tsv").write_text("oak\t1\n")
    assert "the id comes first" in cli("search", "trees", "--queries", "swapped.tsv").err
    assert cli("search", "trees", "--queries", "q.tsv").err == ""


def test_json_lines_have_every_query(cli, trees):
    done = cli("search", "trees", "--queries", "q.tsv", "--json", "--documents", "-k", 1, "--b", 0, "--threads", 2)
    lines = list(map(json.loads, done.out.splitlines()))
    found = {line["id"]: [hit["document"]["id"] for hit in line["hits"]] for line in lines}
    assert found == {"1": ["long one"], "2": ["2"], "3": [], "q 4": ["long one"]}


def test_ids_that_a_run_would_confuse_are_refused(cli, trees):
    cli("index", "trees", write_lines("more.jsonl", {"id": "long%20one", "text": "oak"}))
    assert "alike" in cli("search", "trees", "--queries", "q.tsv").err


def test_a_query_past_the_limit_is_named(cli, trees):
    Path("q.tsv").write_text("1\toak\nhuge\t" + "a" * (2**20 + 1))
    assert cli("search", "trees", "--queries", "q.tsv").err.startswith("Error: query 'huge': ")


@pytest.mark.parametrize(
    "flags", [["oak", "--queries", "q.tsv"], ["oak", "--tag", "a"], ["--queries", "q.tsv", "--documents"]]
)
def test_flags_that_do_not_go_together(cli, trees, flags):
    assert cli("search", "trees", *flags).status == 2


@pytest.mark.parametrize("qrels", [None, "1 0 long%20one 1\n2 0 2 1\n3 0 short 1\n1 0 short -2\n"])
def test_measures_cover_judged_queries_even_without_hits(cli, trees, qrels):
    if qrels:
        Path("qrels").write_text(qrels)
    found = cli(*EVAL, "--json").json
    assert (found["queries"], found["without_hits"], found["missing"]) == (3, 1, 0)
    expected = {"nDCG@10": (1 / log2(3) + 1) / 3, "MAP": 0.5, "Recall@100": 2 / 3, "MRR@10": 0.5}
    assert found["best"]["measures"] == pytest.approx(expected)


def test_a_grid_and_its_plot(cli, trees):
    done = cli(*EVAL, "--k1", "1,2", "--b", 1, "--b", 0, "--measure", "p@1", "--plot", "grid.svg")
    assert done.out == "k1\tb\tp@1\n1\t1\t0.3333\n1\t0\t0.6667\n2\t1\t0.3333\n2\t0\t0.6667\n"
    assert "--k1 1 --b 0" in done.err
    assert Path("grid.svg").read_text().count("0.6667") == 2


def test_identical_ids_can_be_ignored(cli, trees):
    assert cli(*EVAL, "--measure", "MAP", "--ignore-identical-ids").out == "MAP\t0.1667\n"
    assert cli(*EVAL, "--measure", "MAP", "--ignore-identical-ids", "-k", 1).out == "MAP\t0.0000\n"


def test_files_that_do_not_fit_are_pointed_out(cli, trees):
    Path("qrels").write_text("1 0 stranger -2\n9 0 other 1\n")
    done = cli(*EVAL)
    assert done.status == 0
    assert "lacks 1 of the judged queries" in done.err and "such as 'stranger'" in done.err
    Path("qrels").write_text("9 0 short 1\n")
    assert "no query has one of the judged ids, such as '9'" in cli(*EVAL).err


@pytest.mark.parametrize(
    "flags", [["--measure", m] for m in ("P@0", "P", "fame", "P@x", "")] + [["--plot", "a.doc"], ["--b", "2"], ["-k-1"]]
)
def test_wrong_flags_give_one_line(cli, trees, flags):
    done = cli(*EVAL, *flags)
    assert (done.status, done.out, done.err.count("\n")) == (1, "", 1)


def test_each_querys_figures(cli, trees):
    done = cli(*EVAL, "--measure", "MAP", "--per-query")
    assert done.out == "query\tMAP\n1\t0.5000\n2\t1.0000\n3\t0.0000\nall\t0.5000\n"
    plain, detailed = (cli(*EVAL, "--b", 0, "--json", *more).json for more in ([], ["--per-query"]))
    assert detailed.items() > plain.items()
    assert detailed["per_query"]["1"]["MAP"] == 1


def test_settings_and_runs_are_compared_alike(cli, trees):
    for name, b in ("old", 1), ("new", 0):
        Path(name).write_text(cli("search", "trees", "--queries", "q.tsv", "--b", b).out)
    shown = "--measure", "MAP", "--per-query"
    settings = cli(*EVAL, *shown, "--b", 1, "--versus", "--b 0")
    assert settings.out.splitlines()[1:5] == [
        "MAP\t0.5000\t0.6667\t+0.1667\t-0.5504 to +0.8838\t0.4226\t1\t0",
        "",
        "query\tmeasure\tfirst\tsecond\tdifference",
        "1\tMAP\t0.5000\t1.0000\t+0.5000",
    ]
    assert cli("eval", "--run", "old", "--run", "new", "--qrels", "qrels", *shown).out == settings.out
    assert cli(*EVAL, "--run", "old", "--b", 0, *shown).out == settings.out
    assert cli("eval", "--run", "new", "--qrels", "qrels", "--measure", "MAP").out == "MAP\t0.6667\n"
    found = cli(*EVAL, "--versus", "--b=0", "--test", "randomization", "--json").json
    assert (found["comparison"]["MAP"]["p"], found["second"]["without_hits"]) == (1, 1)


def test_a_search_is_compared_with_and_without_feedback(cli, trees):
    Path("q.tsv").write_text("1\tfig\n2\telm\n")
    Path("qrels").write_text("1 0 short 1\n2 0 2 1\n")  # Only a word that feedback adds leads from "fig" to "short".
    found = cli(*EVAL, "--versus", "--feedback", "--json").json["comparison"]["Recall@100"]
    assert (found["first"], found["second"], found["better"]) == (0.5, 1, 1)


def test_a_topics_fields_can_be_chosen_and_compared(cli, trees):
    Path("topics").write_text("<top><num>001<title>palm<desc>fig</top>\n<top><num>002<title>elm<desc>elm</top>")
    assert cli("search", "trees", "--queries", "topics", "--query-field", "desc").out.startswith("1 Q0 long%20one 1 ")
    files = "--queries", "topics", "--qrels", "qrels"
    found = cli("eval", "trees", *files, "--versus", "--query-field title,desc", "--json").json["comparison"]["MAP"]
    assert (found["first"], found["second"]) == (0.5, 1)


@pytest.mark.parametrize(
    "arguments",
    [
        *([*EVAL, "--versus", flags] for flags in ("", "b=0", "--b '0", "--b 0,1", "--measure MAP")),
        [*EVAL, "--test", "t"],
        [*EVAL, "--per-query", "--k1", "1,2"],
        [*EVAL, "--per-query", "--plot", "a.png"],
        [*EVAL, "--run", "qrels", "--versus", "--b 0"],
        ["eval", "--qrels", "qrels"],
        ["eval", "trees", "--qrels", "qrels"],
        ["eval", "--qrels", "qrels", "--run", "qrels", "--b", 0],
        ["eval", "--qrels", "-", "--run", "-"],
    ],
)
def test_comparisons_that_make_no_sense(cli, trees, arguments):
    assert cli(*arguments)[:2] == (2, "")


def test_scifact_in_two_commands(cli, data):
    folder = data / "scifact"
    assert cli("index", "scifact", folder).status == 0
    files = "--queries", folder / "queries.jsonl", "--qrels", folder / "qrels/test.tsv"
    found = cli("eval", "scifact", *files, "--k1", 0.9, "--b", 0.4, "-k", 10, "--json").json
    assert found["queries"] == 300
    assert found["best"]["measures"]["nDCG@10"] == pytest.approx(0.6789, abs=0.005)  # Anserini's
