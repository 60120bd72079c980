import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest

from diskbm25 import Index, InvalidArgument
from diskbm25.citations import Labelled, Matcher, Paragraph, Recipe, available_methods, evaluate, prepare, train
from diskbm25.citations.assigning import assign
from diskbm25.citations.folder import Folder
from diskbm25.citations.measuring import average_precision
from diskbm25.citations.recipes import METHODS, UNTRAINED, load_default, save_default

from .conftest import PAPERS, documents

PARAGRAPH = "We encode with transformers [1] and pass messages with graph networks [2]"


def by_marker(match):
    return {name: paper and paper.id for name, paper in match.markers.items()}


def test_each_marker_gets_the_paper_of_its_context(library):
    match = Matcher(library, "bm25").match(PARAGRAPH)
    assert by_marker(match) == {"1": "attention", "2": "graphs"}
    assert [paper.id for paper in match.papers] == ["graphs", "attention", "word2vec"]  # not the markers' order


@pytest.mark.model
@pytest.mark.parametrize("method", ["default", "bi-encoder", "pair-classifier", "classic"])
def test_so_it_does_with_pretrained_models(prepared, method):
    assert by_marker(Matcher(prepared, method).match(PARAGRAPH)) == {"1": "attention", "2": "graphs"}


def test_bm25_alone_is_a_search(library):
    match, hits = (
        Matcher(library, "bm25").match("statistical parse trees"),
        library.search("statistical parse trees", 3),
    )
    assert [tuple(paper) for paper in match.papers] == [tuple(hit) for hit in hits]
    assert match.markers == {}


def test_markers_never_share_a_paper(library):
    match = Matcher(library, "bm25", recall={"bm25": 1}).match("A toolkit for machine translation [5-7].", k=1)
    assert by_marker(match) == {"5": "moses", "6": "bleu", "7": None}


def test_the_default_makes_up_its_three_from_word_vectors(library):
    def found(method="default", **arguments):
        match = Matcher(library, method, rerank="bm25", **arguments).match("A molecule [1, 2]")
        assert match.papers[0].id == by_marker(match)["1"] == "graphs"
        return len(match.papers), match.markers["2"] is not None

    assert found() == (1, False)
    prepare(library, dimensions=8)
    assert found() == found("hybrid") == (3, True)
    assert found("bm25") == found(recall={"bm25": 50}) == (1, False)


def test_the_assignment_has_the_best_sum():
    rng = np.random.default_rng(0)
    for markers in [2, 3, 4, 5] * 10:
        shared = 2 * rng.normal(size=5)  # so that the markers want the same papers
        choices = [dict(zip("abcde", shared + rng.normal(size=5), strict=True)) for _ in range(markers)]
        best = max(permutations("abcde", markers), key=lambda ids: sum(map(dict.get, choices, ids)))
        assert assign(choices) == list(best)
    assert assign([{}, {}]) == [None, None]
    assert assign([{"a": 1}, {}, {"a": 2}]) == [None, None, "a"]


def test_suggestions_may_repeat_a_paper_and_say_when_there_is_none(library):
    contexts = {"a": "graph networks pass messages", "b": "the nodes of a molecule"}
    paragraphs = [Paragraph(" ".join(contexts.values()), contexts), Paragraph("Oak", {"c": "Oak"}), Paragraph("", {})]
    first, second, third = Matcher(library, "bm25").suggest(paragraphs, 1)
    assert [paper.id for name in contexts for paper in first[name].papers] == ["graphs", "graphs"]
    assert (second, third) == ({"c": ([], True)}, {})


def weak(matcher, text):
    return next(matcher.suggest([Paragraph(text, {"1": text})]))["1"].weak


def test_a_suggestion_is_weak_if_the_second_paper_is_close(library):
    assert weak(Matcher(library, "bm25"), "parse trees of English sentences, and networks")
    assert not weak(Matcher(library, "bm25"), "an annotated corpus of parse trees")


@pytest.mark.model
def test_so_it_is_if_its_only_paper_is_off_the_subject(library):
    assert weak(Matcher(library), "The bakery is open on Sundays")
    assert not weak(Matcher(library), "Transformers rely on attention")


@pytest.mark.parametrize("method", ["bm25", "lexical", "sif"])
def test_a_filter_narrows_what_is_recalled(tmp_path, method):
    with Index.create(tmp_path / "dated.idx", fields=["title", "text"], filters={"year": int}) as index:
        index.add({**paper, "year": year} for year, paper in enumerate(documents(PAPERS)))
        prepare(index, dimensions=8)
        matcher, text = Matcher(index, recall={method: 1}, rerank=method), "A toolkit for machine translation"
        [found] = matcher.suggest([Paragraph(text, {"1": text})], 1, where={"year": 2})
        assert [paper.id for paper in found["1"].papers] == ["bleu"]
        with pytest.raises(InvalidArgument, match="colour"):
            matcher.suggest([], where={"colour": "red"})


def test_classic_joins_two_short_lists(prepared):
    text = "statistical translation of English sentences"
    halves = [Matcher(prepared, name).match(text).candidates[:3] for name in ("sif", "bm25-vectors")]
    match = Matcher(prepared, "classic", rerank="bm25").match(text)
    assert sorted(match.candidates) == sorted({*halves[0], *halves[1]})
    assert [paper.score for paper in match.papers] == sorted(prepared.score(text, match.candidates))[::-1][:3]


def test_a_blend_weighs_z_scores(prepared):
    text, recall = "statistical translation of English sentences", {"idf": 7}

    def scores(rerank):
        papers = Matcher(prepared, recall=recall, rerank=rerank).match(text, k=7).papers
        return np.array([paper.score for paper in sorted(papers)])

    bm25, sif = ((each - each.mean()) / each.std() for each in (scores("bm25"), scores("sif")))
    np.testing.assert_allclose(scores({"bm25": 1, "sif": 3}), (bm25 + 3 * sif) / 4, atol=1e-6)


def test_many_are_matched_as_each_alone(prepared):
    matcher, texts = Matcher(prepared, "bm25", rerank={"bm25": 1, "idf": 1}), [PARAGRAPH, "", "[1]", "parse trees"]
    assert list(matcher.match_many(iter(texts))) == list(map(matcher.match, texts))


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"method": "magic"}, "choose from"),
        ({"method": "sif"}, "cite prepare"),
        ({"method": "infersent"}, "cite train --model infersent"),
        ({"recall": {"bi-encoder": 5}}, "recall gives"),
        ({"recall": {"bm25": 0}}, "from 1 to"),
        ({"rerank": {"bm25": float("nan")}}, "positive"),
        ({"models": {"bert": "x"}}, "no model"),
    ],
)
def test_a_method_that_cannot_run_says_why(library, arguments, advice):
    with pytest.raises(InvalidArgument, match=advice):
        Matcher(library, **arguments)


def test_what_reads_papers_needs_them_stored(make_index):
    index = make_index(["oak"], store=False)
    assert Matcher(index, "bm25").match("oak").candidates == ["0"]
    for attempt in prepare, Matcher:
        with pytest.raises(InvalidArgument, match="--no-store"):
            attempt(index)


def test_methods_become_available(library):
    assert available_methods(library) == ["bm25", "lexical", "bi-encoder", "pair-classifier", "hybrid", "default"]
    prepare(library)
    assert {"sif", "classic"} < set(available_methods(library))


@pytest.mark.parametrize(
    ("relevant", "expected"), [("a", 1), ("c", 1 / 3), ("d", 0), ("bc", (1 / 2 + 2 / 3) / 2), ("abcd", 1)]
)
def test_average_precision(relevant, expected):
    assert average_precision(list("abcd"), list(relevant)) == pytest.approx(expected)


def test_evaluation_counts_each_measure(library):
    labelled = [
        Labelled("a", PARAGRAPH, ("attention",), {"1": "attention"}),
        Labelled("b", "A molecule [1]", ("bleu",), {"1": "bleu"}),
    ]
    found = evaluate(Matcher(library, "bm25"), labelled)
    assert found[:6] == (2, 0.25, (0, 0.5), 0.5, 1, 0)


@pytest.mark.parametrize(
    "labelled", [{"oak": ["bleu"]}, [{"text": "oak"}], ["oak"], None, [Labelled("a", "oak", "bleu")]]
)
def test_labels_of_another_shape_are_refused(library, labelled):
    with pytest.raises(InvalidArgument, match="list of Labelled"):
        evaluate(Matcher(library, "bm25"), labelled)
    with pytest.raises(InvalidArgument, match="list of Labelled"):
        train(library, labelled)


def test_a_folder_in_which_the_first_release_found_no_blend_gets_the_default(library, tmp_path):
    save_default(folder := Folder(library, tmp_path), METHODS["hybrid"])
    assert load_default(folder) == UNTRAINED
    save_default(folder, blend := Recipe({"bm25": 50}, {"bm25": 0.5, "sif": 0.5}))
    assert load_default(folder) == blend


def test_neither_the_core_nor_bm25_matching_loads_a_heavy_package():
    script = (
        "import sys, diskbm25.cli; assert 'diskbm25.citations' not in sys.modules; "
        "import diskbm25.citations; assert not {'torch', 'gensim'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
