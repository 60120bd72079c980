"""A figure is that of ir-measures, or there is a clear error."""

import random
import shutil

import pytest

from diskbm25 import InvalidArgument
from diskbm25.evaluation import Query, evaluate, read_queries

ir_measures = pytest.importorskip("ir_measures")

WORDS = "oak", "elm", "ash", "yew"
MEASURES = [
    *("Bpref", "Bpref(rel=2)", "infAP", "AP", "AP(judged_only=True)", "P(judged_only=True)@5", "nDCG@10", "RR", "RR@3"),
    *("nDCG(judged_only=True)@10", "nDCG(gains={1:1,2:7})@10", "Judged@5", "NumRet", "NumRel", "SetF", "Compat"),
]
needs_perl = pytest.mark.skipif(not shutil.which("perl"), reason="ir-measures computes ERR in Perl")


@pytest.fixture
def index(make_index):
    choose = random.Random(0)
    return make_index([" ".join(choose.choices(WORDS, k=choose.randint(1, 5))) for _ in range(30)])


@pytest.fixture
def judgments(index):
    choose, ids = random.Random(1), sorted(index.ids())
    return {word: {id: choose.randint(-2, 2) for id in choose.sample(ids, 20)} for word in (*WORDS, "palm")}


def measured(index, judgments, measures):
    return evaluate(index, [Query(word, word) for word in judgments], judgments, measures=measures).best.measures


def expected(index, judgments, name):
    qrels, run = {}, {}
    for number, (word, grades) in enumerate(judgments.items()):
        qrels[str(number)] = grades
        if hits := index.search(word, 1000):
            run[str(number)] = dict(zip(hits.ids, hits.scores, strict=True))
    return ir_measures.parse_measure(name).calc_aggregate(qrels, run)


def test_negative_grades_mean_what_they_do_to_ir_measures(index, judgments):
    assert measured(index, judgments, MEASURES) == pytest.approx({m: expected(index, judgments, m) for m in MEASURES})


def test_a_query_with_only_negative_grades_scores_nothing(index):
    grades = {"oak": dict.fromkeys(index.ids(), -2)}
    names = ["Bpref", "Bpref(rel=2000000000)", "infAP", "nDCG", "Judged@5"]
    assert measured(index, grades, names) == {**dict.fromkeys(names, 0), "Judged@5": 1}


@needs_perl
@pytest.mark.parametrize("name", ["ERR@20", "nDCG(dcg='exp-log2')@20"])
def test_gdeval_takes_any_query_ids_and_names_its_greatest_grade(index, judgments, name):
    assert measured(index, judgments, name)[name] == pytest.approx(expected(index, judgments, name))
    assert measured(index, {"palm": judgments["palm"]}, name) == {name: 0}
    with pytest.raises(InvalidArgument, match="at most 4, and the judgments have 5"):
        measured(index, {"oak": {"1": 5}}, name)


@needs_perl
def test_a_provider_that_fails_is_named(index, judgments, monkeypatch):
    measured(index, judgments, "ERR@20")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InvalidArgument, match=r"failed to compute 'ERR@20'.*perl"):
        measured(index, judgments, "ERR@20")


def test_a_measure_with_no_value_is_refused(index):
    with pytest.raises(InvalidArgument, match=r"'IPrec.*' is not defined"):
        measured(index, {"oak": {"absent": 0}}, "IPrec(judged_only=True)@0.5")


@pytest.mark.parametrize(
    ("queries", "judged", "cause"),
    [
        ("Trees\noak\nelm\n", "1 2", "line numbers, and line 3 is not judged"),
        ("oak\n\nelm\n\nash\n", "1 2 3", "line numbers, and line 5 is not judged"),
        ("oak\nelm\n", "0 1", "line numbers, and line 2 is not judged"),
        ("001\toak\n100\telm\n200\tash\n", "1 100", "'001' is judged as '1'"),
        ("1\toak\n2\telm\n4\tash\n", "1 2 3", "as many of each, but '4' is not judged and '3' is not a query"),
    ],
)
def test_ids_that_agree_only_by_chance_are_refused(index, tmp_path, queries, judged, cause):
    (tmp_path / "q.txt").write_text(queries)
    with pytest.raises(InvalidArgument, match=cause):
        evaluate(index, read_queries(tmp_path / "q.txt"), {id: {"1": 1} for id in judged.split()})


@pytest.mark.parametrize(
    ("queries", "judged", "counts"),
    [("oak\nelm\n", "1 2 3", (2, 1)), ("oak\nelm\nash\n", "1 3", (2, 0)), ("1\toak\n2\telm\n", "1", (1, 0))],
)
def test_either_side_may_have_more_queries(index, tmp_path, queries, judged, counts):
    (tmp_path / "q.txt").write_text(queries)
    found = evaluate(index, read_queries(tmp_path / "q.txt"), {id: {"1": 1} for id in judged.split()})
    assert (found.queries, found.missing) == counts
