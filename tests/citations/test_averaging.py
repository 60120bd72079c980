"""Sentence vectors, against the formulas written out with a dense matrix."""

import numpy as np
import pytest

from diskbm25 import InvalidArgument
from diskbm25.citations.averaging import WEIGHTINGS, Averager
from diskbm25.citations.words import Words, read_words, train_words

TERMS = [f"w{number}" for number in range(30)]


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_each_weighting_is_its_formula(make_index):
    rng = np.random.default_rng(0)
    counts = rng.poisson(3 / np.arange(1, 31), (41, 30))
    texts = [np.repeat(TERMS, row).tolist() for row in counts]
    vectors = (rng.normal(size=(30, 8)) + 1).astype(np.float32)
    index = make_index(map(" ".join, texts[:40]), language="none", k1=1.2, b=0.6)  # the last text is a query
    averager = Averager.fit(Words(TERMS, vectors), index, texts[:40])
    found = dict(zip(WEIGHTINGS, np.stack([averager.embed(text) for text in texts], axis=1), strict=True))

    library, lengths = counts[:40], counts.sum(axis=1, keepdims=True)
    weighted = (counts * 1e-3 / (1e-3 + library.sum(axis=0) / library.sum())) @ vectors / lengths
    component = np.linalg.svd(weighted[:40])[2][0]
    np.testing.assert_allclose(found["sif"], unit(weighted - np.outer(weighted @ component, component)), atol=1e-5)
    assert not np.allclose(found["sif"], unit(weighted), atol=0.1)

    containing = (library > 0).sum(axis=0)
    idf = np.log(1 + (40 - containing + 0.5) / (containing + 0.5))
    np.testing.assert_allclose(found["idf"], unit(counts * idf @ vectors), atol=1e-5)
    bm25 = idf * counts * 2.2 / (counts + 1.2 * (0.4 + 0.6 * lengths / lengths[:40].mean()))
    np.testing.assert_allclose(found["bm25-vectors"], unit(bm25 @ vectors), atol=1e-5)
    np.testing.assert_allclose(bm25[0], [index.score(term, [0])[0] for term in TERMS], rtol=1e-5)
    assert not averager.embed(["unknown"]).any()


def test_the_seed_decides_word2vec(library):
    first, again, other = (train_words(library, 8, seed, False).vectors for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", b"the 9 9\nParsers 1 2\nparser 5 6\nzebra 3 4\n"),
        ("glove.txt", b"parser 1 2\r\nzebra 3 4\r\n\r\n\n"),
        ("w2v.vec", b"2 2\nparsers 1 2\nzebra 3 4\n"),
        ("w2v.bin", b"2 2\nparsers " + np.float32([1, 2]).tobytes() + b"zebra " + np.float32([3, 4]).tobytes()),
    ],
)
def test_a_files_words_become_terms(library, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    words = read_words(library, tmp_path / name)
    assert (words.terms, words.vectors.tolist()) == (["parser", "zebra"], [[1, 2], [3, 4]])


@pytest.mark.parametrize("content", [b"", b"not vectors at all\n", b"5 2\nparser 1 2\n", b"zebra 1 2\n"])
def test_a_useless_file_is_refused(library, tmp_path, content):
    (tmp_path / "words.txt").write_bytes(content)
    with pytest.raises(InvalidArgument, match=r"words\.txt"):
        read_words(library, tmp_path / "words.txt")
