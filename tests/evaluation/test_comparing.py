"""Each query's figures, paired tests, and arguments in the shapes that programs hold them in."""

import random

import pytest

from diskbm25 import InvalidArgument
from diskbm25.evaluation import (
    Figures,
    compare,
    evaluate,
    measure_queries,
    measure_run,
    plot_grid,
    read_queries,
    search_queries,
    trec_lines,
)

pytest.importorskip("ir_measures")
stats = pytest.importorskip("scipy.stats")

QUERIES = {"a": "oak", "b": "elm", "c": "palm"}
JUDGMENTS = {"a": {"1": 1}, "b": {"2": 1}, "c": {"0": 1}}


@pytest.fixture
def index(make_index):
    return make_index(["oak", "oak ash fir", "elm"])


def figures(values):
    return Figures({"m": sum(values) / len(values)}, {str(id): {"m": value} for id, value in enumerate(values)}, 0, 0)


def compared(first, second, test="t"):
    return compare(figures(first), figures(second), test=test)["m"]


def test_students_own_example():
    """These are the extra hours of sleep in Student's paper of 1908."""
    first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
    second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
    found = compared(first, second)
    assert (found.difference, found.p, *found.interval) == pytest.approx((1.58, 0.002833, 0.700114, 2.459886), abs=1e-6)
    assert (found.better, found.worse, found.equal) == (9, 0, 1)
    assert compared(first, second, "randomization").p == 2 / 2**9


@pytest.mark.parametrize("count", [3, 12, 60])
def test_p_values_are_scipys(count):
    choose = random.Random(count)
    first, second = ([choose.randint(0, top) / 10 for _ in range(count)] for top in (8, 10))
    found, expected = compared(first, second), stats.ttest_rel(second, first)
    assert (found.p, *found.interval) == pytest.approx((expected.pvalue, *expected.confidence_interval()))
    swapped = stats.permutation_test(
        (first, second), lambda x, y, axis: (y - x).sum(axis).round(9), permutation_type="samples", random_state=0
    )
    assert compared(first, second, "randomization").p == pytest.approx(swapped.pvalue, abs=0.02 if count > 13 else 1e-9)


def test_differences_that_do_not_vary():
    assert [compared([0.3, 1], [0.1 + 0.2, 1], test).p for test in ("t", "randomization")] == [1, 1]
    assert [compared([0, 0], [1, 1], test).p for test in ("t", "randomization")] == [0, 0.5]


def test_a_query_that_one_side_lacks_counts_as_zero():
    assert compared([1, 0.5], [1, 0.25, 1]) == compared([1, 0.5, 0], [1, 0.25, 1])
    found = measure_run({"b": {"2": 1.0}, "unjudged": {"2": 1.0}}, {"a": {"1": 1}, "b": {"2": 1}}, measures="MAP")
    assert found == Figures({"MAP": 0.5}, {"a": {"MAP": 0}, "b": {"MAP": 1}}, 1, 0)


@pytest.mark.parametrize("options", [{}, {"k": 1}])
def test_an_index_and_its_run_have_the_same_figures(index, options):
    found = measure_queries(index, QUERIES, JUDGMENTS, **options)
    assert [each["MAP"] for each in found.per_query.values()] == [0 if options else 0.5, 1, 0]
    assert found.measures == evaluate(index, QUERIES, JUDGMENTS, **options).best.measures
    run = {query.id: dict(zip(hits.ids, hits.scores, strict=True)) for query, hits in search_queries(index, QUERIES)}
    assert measure_run(run, JUDGMENTS, **options) == found
    assert measure_run(run, JUDGMENTS, queries={"b": "elm"}, measures="MAP") == ({"MAP": 1}, {"b": {"MAP": 1}}, 0, 2)


def test_a_run_that_spells_or_counts_its_queries_otherwise_is_refused():
    judgments = {str(id): {"d": 1} for id in range(1, 31)}
    for ids, cause in (["1", "02"], "spell them alike"), (map(str, range(1, 60, 2)), "number them alike"):
        with pytest.raises(InvalidArgument, match=cause):
            measure_run({id: {"d": 1.0} for id in ids}, judgments)


@pytest.mark.parametrize("id", ["51", "MB051"])
def test_judgments_may_keep_a_topics_number_as_it_is_written(index, tmp_path, id):
    (tmp_path / "topics").write_text("<top><num>MB051<title>elm</top>")
    assert measure_queries(index, read_queries(tmp_path / "topics"), {id: {"2": 1}}).per_query[id]["MAP"] == 1


@pytest.mark.parametrize("queries", [{"1": "elm"}, {1: "elm"}, [("1", "elm")], [[1, "elm"]]])
@pytest.mark.parametrize("judgments", [{"1": {"2": 1}}, {1: {2: 1.0}}])
def test_plain_containers_will_do(index, queries, judgments):
    assert evaluate(index, queries, judgments, measures="MAP").best.measures == {"MAP": 1}


@pytest.mark.parametrize(
    "call",
    [
        *(lambda index, bad=bad: evaluate(index, bad, JUDGMENTS) for bad in ("q.tsv", None, ["oak"], [{"id": "a"}])),
        *(
            lambda index, bad=bad: evaluate(index, QUERIES, bad)
            for bad in ("qrels", [], {"a": ["1"]}, {"a": {"1": "1"}})
        ),
        *(lambda index, bad=bad: evaluate(index, QUERIES, JUDGMENTS, measures=bad) for bad in (None, [], [["MAP"]])),
        *(
            lambda index, bad=bad: measure_run(bad, JUDGMENTS)
            for bad in ("a.run", {}, {"a": ["1"]}, {"a": {"1": None}})
        ),
        lambda index: evaluate(index.path, QUERIES, JUDGMENTS),
        lambda index: evaluate(index, QUERIES, JUDGMENTS, k="10"),
        lambda index: measure_queries(index, QUERIES, JUDGMENTS, b=[0, 1]),
        lambda index: measure_queries(index, [("a", "oak"), ("a", "elm")], JUDGMENTS),
        lambda index: list(search_queries(index, ["oak"])),
        lambda index: list(search_queries(index.path, QUERIES)),
        lambda index: trec_lines("a", {"1": 2.0}),
        lambda index: plot_grid({}, "grid.png"),
        lambda index: compare({"MAP": 1}, {"MAP": 1}),
        lambda index: compared([1], [0]),
        lambda index: compared([1, 0], [0, 1], "sign"),
        lambda index: compare(figures([1, 0]), measure_queries(index, QUERIES, JUDGMENTS)),
    ],
)
def test_an_argument_of_the_wrong_shape_is_refused(index, call):
    with pytest.raises(InvalidArgument):
        call(index)
