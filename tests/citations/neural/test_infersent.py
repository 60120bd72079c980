import numpy as np
import pytest

from diskbm25 import InvalidArgument

torch = pytest.importorskip("torch")
neural = pytest.importorskip("diskbm25.citations.neural", exc_type=ImportError)


def test_the_bilstm_is_pytorchs_own_with_max_pooling():
    torch.manual_seed(0)
    ours, theirs = neural.encoders.BiLstm(5, 8), torch.nn.LSTM(5, 4, bidirectional=True)
    backwards = {f"{name}_reverse": weights for name, weights in ours.backwards.state_dict().items()}
    theirs.load_state_dict(ours.forwards.state_dict() | backwards)
    words, lengths = torch.randn(3, 7, 5), torch.tensor([7, 1, 4])
    expected = [theirs(row[:length])[0].amax(dim=0) for row, length in zip(words, lengths, strict=True)]
    torch.testing.assert_close(ours(words, lengths), torch.stack(expected))


def test_the_features_are_symmetric(task, tmp_path):
    neural.train_infersent(task.examples, tmp_path)
    (there,), (back,), (other,) = neural.InferSent.load(tmp_path).score(
        ["oak", "milk", "oak"], [["milk"], ["oak"], ["egg"]]
    )
    assert there == pytest.approx(back, abs=1e-5)
    assert there != pytest.approx(other, abs=1e-5)


@pytest.mark.parametrize("as_gensim", [False, True])
def test_word_vectors_carry_training_over_to_unseen_words(task, tmp_path, as_gensim):
    rng = np.random.default_rng(0)
    words = {word for example in task.examples for word in f"{example.text} {example.positive}".split()}
    vectors = {word: rng.normal(size=16) for word in sorted(words)}
    vectors["chicken"] = vectors["hen"]
    if as_gensim:
        keyed = pytest.importorskip("gensim.models").KeyedVectors(16)
        keyed.add_vectors(list(vectors), list(vectors.values()))
        vectors = keyed
    neural.train_infersent(task.examples, tmp_path, vectors, "cnn", epochs=20)
    (scores,) = neural.InferSent.load(tmp_path).score(["We use Chickens"], [task.papers])
    assert task.papers[scores.argmax()] == "a study of egg"


def test_an_unknown_encoder_lists_the_known(task, tmp_path):
    with pytest.raises(InvalidArgument, match="bilstm, cnn"):
        neural.train_infersent(task.examples, tmp_path, encoder="gru")
