"""What every re-ranker, and every way to train one, has in common."""

from functools import partial

import numpy as np
import pytest

from diskbm25 import Error, InvalidArgument

torch = pytest.importorskip("torch")
neural = pytest.importorskip("diskbm25.citations.neural", exc_type=ImportError)


@pytest.fixture(scope="module", params=["bilstm", "cnn", "bi-encoder", "pair-classifier"])
def kind(request, bert):
    """How to train it, how to load it, and for how many epochs."""
    return {
        "bilstm": (neural.train_infersent, neural.InferSent.load, 20),
        "cnn": (partial(neural.train_infersent, encoder="cnn"), neural.InferSent.load, 20),
        "bi-encoder": (partial(neural.train_bi_encoder, base=bert, learning_rate=5e-3), neural.BiEncoder, 20),
        "pair-classifier": (partial(neural.train_pair_classifier, base=bert), neural.PairClassifier, 1),
    }[request.param]


@pytest.fixture(scope="module")
def trained(kind, task, tmp_path_factory):
    train, load, epochs = kind
    folder = tmp_path_factory.mktemp("trained")
    train(task.examples, folder, epochs=epochs)
    return load(folder)


# A random BERT needs thousands of steps to relate the halves of a pair: test_pretrained.py teaches the classifier.
@pytest.mark.parametrize("kind", ["bilstm", "cnn", "bi-encoder"], indirect=True)
def test_training_teaches_which_paper_a_text_cites(trained, task):
    assert [int(scores.argmax()) for scores in trained.score(task.texts, task.candidates)] == list(range(6))


def test_a_score_does_not_depend_on_its_neighbours_in_a_batch(trained, task):
    papers = [*task.papers, "milk", "the new egg " * 9]
    together = trained.score([task.texts[0], "cow " * 20], [papers, papers[::-1]])[0]
    alone = [trained.score(task.texts[:1], [[paper]])[0][0] for paper in papers]
    np.testing.assert_allclose(together, alone, atol=0.02 * np.ptp(alone))  # bfloat16 has 8 bits


def test_empty_long_and_broken_texts_get_scores(trained):
    odd = ["", "unheard-of", "oak " * 5000, "caf\udce9", "figure.png"]
    scores = trained.score([*odd, "oak"], [odd] * 5 + [[]])
    assert [len(row) for row in scores] == [5] * 5 + [0]
    assert np.isfinite(np.concatenate(scores)).all()
    assert trained.score([], []) == []


def test_the_seed_decides_the_model_and_nothing_else(kind, task, tmp_path):
    train, _, _ = kind
    state, weights = torch.get_rng_state(), []
    examples = task.examples * 3  # more than one batch, so that their order matters
    for seed in (1, 1, 2):
        train(examples, tmp_path / "model", seed=seed, max_steps=2)
        weights.append((tmp_path / "model" / "model.safetensors").read_bytes())
    assert weights[0] == weights[1] != weights[2]
    assert torch.equal(state, torch.get_rng_state())
    assert {path.suffix for path in tmp_path.rglob("*") if path.is_file()} <= {".json", ".safetensors", ".txt"}


def test_interrupted_training_leaves_the_last_model(kind, task, tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    train, _, _ = kind
    steps = []
    train(task.examples, tmp_path / "model", epochs=9, max_steps=2, progress=lambda *step: steps.append(step))
    assert steps == [(1, 2), (2, 2)]
    before = contents()
    for name in ("model", "another"):
        with pytest.raises(KeyboardInterrupt):
            train(task.examples, tmp_path / name, progress=interrupt)
    assert contents() == before


def test_training_never_replaces_a_folder_of_other_files(kind, task, tmp_path):
    (tmp_path / "thesis.tex").write_text("precious")
    for folder in (tmp_path, tmp_path / "thesis.tex"):
        with pytest.raises(InvalidArgument, match="choose another folder"):
            kind[0](task.examples, folder)
    assert (tmp_path / "thesis.tex").read_text() == "precious"


@pytest.mark.parametrize("examples", [[], [("oak", "acorn", [])], [("oak", "a", ["b"]), ("oak", "b", ["a"])]])
def test_training_needs_an_uncited_paper(kind, examples, tmp_path):
    with pytest.raises(InvalidArgument, match="nothing to train on"):
        kind[0]([neural.Example(*example) for example in examples], tmp_path)


def test_a_missing_empty_or_damaged_model_is_named(kind, task, tmp_path):
    train, load, _ = kind
    (tmp_path / "empty").mkdir()
    train(task.examples, tmp_path / "damaged", max_steps=1)
    (tmp_path / "damaged" / "model.safetensors").write_bytes(b"cut short")
    for name in ("missing", "empty", "damaged"):
        with pytest.raises(Error, match=f"cannot load the model '.*{name}'"):
            load(str(tmp_path / name))


def test_a_bare_bert_is_no_pair_classifier(bert):
    with pytest.raises(Error, match="not trained to classify pairs"):
        neural.PairClassifier(bert)
