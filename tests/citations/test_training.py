from pathlib import Path

import numpy as np
import pytest

from diskbm25 import InvalidArgument
from diskbm25.citations import Labelled, Matcher, available_methods, signals, train
from diskbm25.citations.labels import cited, examples, split
from diskbm25.citations.recipes import UNTRAINED
from diskbm25.citations.tuning import Case, tune

from .neural.conftest import TOPICS, bert  # noqa: F401


def test_the_tuning_slice_shares_no_paper():
    labelled = [Labelled(str(n), "", (f"p{n % 40}", f"p{n % 7}")[: 1 + n % 2]) for n in range(200)]
    learning, tuning = split(labelled, 1)
    assert learning and tuning and not set(cited(learning)) & set(cited(tuning))
    assert split(labelled, 1) == (learning, tuning) != split(labelled, 2)


def test_negatives_are_recalled_among_the_cited_papers(library):
    labelled = [Labelled("a", "Statistical machine translation [1].", ("moses",)), Labelled("b", "Oak", ("parser",))]
    [(text, positive, [negative])] = examples(library, labelled)
    assert text == "Statistical machine translation."
    assert positive.startswith("Moses An open") and negative.startswith("A statistical parser")


def cases(strengths):
    """The cited paper leads by each signal's strength, under noise."""
    rng, made = np.random.default_rng(0), []
    for number in range(200):
        scores = rng.normal(size=(len(strengths), 10))
        scores[:, 5] += strengths
        made.append(Case([f"{number}.{column}" for column in range(10)], scores, (f"{number}.5",)))
    return made


def test_a_signal_joins_the_default_only_if_it_helps():
    pytest.importorskip("scipy")
    names = ["lexical", "bi-encoder", "infersent"]
    helped = tune(names, cases([0.5, 1, 2]))
    assert max(helped.recipe.rerank, key=helped.recipe.rerank.get) == "infersent"
    assert helped.blend_map3 > helped.hybrid_map3 + 0.2
    assert "infersent" not in tune(names, cases([0.5, 1, -0.5])).recipe.rerank


@pytest.fixture
def farm(make_index, monkeypatch, bert):  # noqa: F811
    """BM25 cannot tell its papers apart, and the pretrained model is a tiny one with random weights."""
    monkeypatch.setitem(signals.PRETRAINED, "bi-encoder", str(bert))
    return make_index([f"a study of {word}" for word in TOPICS.values()])


def citing(times):
    return [
        Labelled(f"{id}.{n}", f"we study {topic} [1]", (str(id),))
        for id, topic in enumerate(TOPICS)
        for n in range(times)
    ]


def test_a_trained_model_becomes_a_method_and_knows_its_examples(farm):
    tuned = train(farm, citing(25), "infersent", encoder="cnn")
    assert tuned == (UNTRAINED, 0, None, None)  # too few to spare any for tuning
    assert "infersent" in available_methods(farm)
    found = Matcher(farm, "infersent").match_many(f"we study {topic}" for topic in TOPICS)
    assert sum(match.papers[0].id == str(id) for id, match in enumerate(found)) >= 4


@pytest.mark.parametrize("model", ["bi-encoder", "pair-classifier"])
def test_the_default_is_what_training_chose(farm, bert, model):  # noqa: F811
    tuned = train(farm, citing(30), model, base=bert)
    assert tuned.paragraphs == 30
    assert Matcher(farm).recipe == tuned.recipe
    assert len(Matcher(farm, f"trained-{model}").match("we study oak").papers) == 3
    assert not [path for path in Path(farm.path).rglob("*") if path.suffix in (".pkl", ".pt", ".bin")]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"model": "magic"}, "choose from"),
        ({"model": "infersent", "base": "bert"}, "base model"),
        ({"encoder": "cnn"}, "only infersent"),
        ({"seed": -1}, "seed"),
        ({}, "none of the cited papers"),
    ],
)
def test_training_that_cannot_work_says_why(library, arguments, advice):
    with pytest.raises(InvalidArgument, match=advice):
        train(library, [Labelled("a", "oak", ("stranger",))], **arguments)
