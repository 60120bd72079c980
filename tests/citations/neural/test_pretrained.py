"""Hub models give the scores that sentence-transformers itself gives, to within bfloat16's rounding, and learn."""

import numpy as np
import pytest

sentence_transformers = pytest.importorskip("sentence_transformers")
neural = pytest.importorskip("diskbm25.citations.neural", exc_type=ImportError)

pytestmark = pytest.mark.model

TEXT = "We pass messages between nodes with graph networks."
PAPERS = [
    "Attention is all you need: the Transformer, an encoder and decoder without recurrence",
    "Graph neural networks learn by message passing between neighbouring nodes",
    "Baking sourdough",
]


def test_the_bi_encoder():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    (scores,) = neural.BiEncoder(name).score([TEXT], [PAPERS])
    vectors = sentence_transformers.SentenceTransformer(name).encode([TEXT, *PAPERS], normalize_embeddings=True)
    np.testing.assert_allclose(scores, vectors[1:] @ vectors[0], atol=0.01)
    assert scores.argmax() == 1


def test_the_pair_classifier():
    name = "cross-encoder/ms-marco-MiniLM-L6-v2"
    (scores,) = neural.PairClassifier(name).score([TEXT], [PAPERS])
    expected = sentence_transformers.CrossEncoder(name).predict([(TEXT, paper) for paper in PAPERS])
    np.testing.assert_allclose(scores, expected, atol=0.2)
    assert scores.argmax() == 1


def test_tuning_teaches_a_pair_classifier_to_prefer_other_papers(task, tmp_path):
    cited = dict(zip(task.papers[:2], task.papers[1::-1], strict=True))  # oak for honey, and bee for acorns
    examples = [neural.Example(text, cited[paper], [paper]) for text, paper, _ in task.examples if paper in cited]
    neural.train_pair_classifier(examples, tmp_path, epochs=15, learning_rate=2e-4)
    scores = neural.PairClassifier(tmp_path).score(task.texts[:2], [task.papers[:2]] * 2)
    assert [int(row.argmax()) for row in scores] == [1, 0]
