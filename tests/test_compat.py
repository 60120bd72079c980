"""The stand-in against the real rank_bm25."""

import math
import os
import pickle
import random
import subprocess
import sys
import tempfile

import numpy as np
import pytest

from diskbm25 import IndexExists, IndexNotFound, InvalidArgument, compat

from .support import random_terms
from .systems import forks

rank_bm25 = pytest.importorskip("rank_bm25")

RNG = random.Random(0)
CORPUS = [list(random_terms(RNG, 30)) for _ in range(200)]
QUERIES = [[], ["absent"], ["w0"], *([*random_terms(RNG, 8), "absent"] for _ in range(10))]
each_class = pytest.mark.parametrize("name", ["BM25Okapi", "BM25L", "BM25Plus"])


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Where temporary indexes go."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def assert_alike(ours, theirs, queries=QUERIES):
    documents, some = range(theirs.corpus_size), [2, 0, 2, -1]
    assert (ours.corpus_size, ours.avgdl, ours.doc_len) == (theirs.corpus_size, theirs.avgdl, theirs.doc_len)
    assert dict(ours.idf) == pytest.approx(theirs.idf, rel=1e-9)
    for query in queries:
        got, wanted = ours.get_scores(query), theirs.get_scores(query)
        assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
        np.testing.assert_allclose(got, wanted, rtol=1e-9)
        assert ours.get_batch_scores(query, some) == pytest.approx(theirs.get_batch_scores(query, some), rel=1e-9)
        assert ours.get_top_n(query, documents, n=1000) == theirs.get_top_n(query, documents, n=1000)


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True).stdout


@each_class
@pytest.mark.parametrize("parameters", [(), (None, 0.9, 0.4, 0.1)])
def test_scores_and_attributes(name, parameters):
    ours, theirs = getattr(compat, name)(iter(CORPUS), *parameters), getattr(rank_bm25, name)(CORPUS, *parameters)
    assert_alike(ours, theirs)
    assert ours.doc_freqs == theirs.doc_freqs
    assert ours.doc_freqs[-3:] == theirs.doc_freqs[-3:]
    for attribute in vars(theirs).keys() - {"idf", "doc_freqs", "tokenizer"}:
        assert getattr(ours, attribute) == pytest.approx(getattr(theirs, attribute), rel=1e-9)
    for model in (ours, theirs):
        model.k1, model.b, model.delta, model.idf["w1"], model.idf["absent"] = 2, 0.2, 3, 10.0, 1.0
    assert_alike(ours, theirs)


@each_class
@pytest.mark.parametrize(
    "corpus",
    [
        [["a"], ["a"], ["a", "b"]],  # the mean idf is negative
        [["The", "", "\0", "\0001", "a b"], ["the", "\ud800", "x" * 600], []],
        [[1, 2, 2], ["1", np.int64(2), b"1"], [("a", 1), (np.str_("a"), 1)]],
        ["untokenised", "text is", "characters"],
    ],
)
def test_unusual_corpora(name, corpus):
    ours, theirs = getattr(compat, name)(corpus), getattr(rank_bm25, name)(corpus)
    assert_alike(ours, theirs, queries=corpus)
    assert ours.doc_freqs == theirs.doc_freqs


def process_and_words(text):
    return [f"process {os.getpid()}", *text.split()]


def test_a_tokenizer_runs_in_other_processes(monkeypatch):
    monkeypatch.undo()  # Python 3.14 reaches workers by a socket, for whose name the scratch folder's is too long.
    texts = list(map(" ".join, CORPUS))
    assert_alike(compat.BM25Okapi(texts, tokenizer=str.split), rank_bm25.BM25Okapi(CORPUS))
    model = compat.BM25Okapi(texts, process_and_words)
    assert len(model.idf) > 60
    assert f"process {os.getpid()}" not in model.idf


def test_subclasses():
    def subclasses(module):
        class OwnIdf(module.BM25Okapi):
            def _calc_idf(self, nd):
                for word, n in nd.items():
                    self.idf[word] = math.log(1 + self.corpus_size / n) / len(nd)

        class OwnScores(module.BM25):
            def _calc_idf(self, nd):
                self.idf = {word: 1 / nd[word] for word in nd}

            def get_scores(self, query):
                return np.array([sum(d.get(q, 0) * self.idf.get(q, 0) for q in query) for d in self.doc_freqs], float)

            def get_batch_scores(self, query, doc_ids):
                return self.get_scores(query)[doc_ids].tolist()

        return OwnIdf(CORPUS[:20]), OwnScores(CORPUS[:20])

    for ours, theirs in zip(subclasses(compat), subclasses(rank_bm25), strict=True):
        assert_alike(ours, theirs)


def test_mistakes():
    with pytest.raises(NotImplementedError):
        compat.BM25(CORPUS)
    with pytest.raises(ZeroDivisionError, match="empty"):
        compat.BM25Okapi([])
    with pytest.raises(InvalidArgument, match="give a corpus"):
        compat.BM25Okapi()
    model = compat.BM25Okapi([[], []])
    assert (model.get_scores(["oak"]).tolist(), model.get_batch_scores(["oak"], [])) == ([0, 0], [])
    with pytest.raises(AssertionError):
        model.get_top_n(["oak"], ["one document"])
    with pytest.raises(AssertionError):
        model.get_batch_scores(["oak"], [2])


def test_a_path_keeps_the_index(tmp_path, forest):
    path = tmp_path / "kept"
    with pytest.raises(IndexNotFound):
        compat.BM25Okapi(path=path)
    with pytest.raises(InvalidArgument, match="a token is"):
        compat.BM25Okapi([["oak"], [object()]], path=path)
    compat.BM25Okapi(CORPUS, path=path).close()
    with pytest.raises(IndexExists, match="reopen"):
        compat.BM25Okapi([["oak"]], path=path)
    assert_alike(compat.BM25Plus(path=path, k1=1), rank_bm25.BM25Plus(CORPUS, k1=1))
    with pytest.raises(InvalidArgument, match="no corpus"):
        compat.BM25Okapi(path=forest.path)


@each_class
def test_a_temporary_index_goes_with_its_model_and_a_pickle_outlives_it(name, scratch):
    model = getattr(compat, name)(CORPUS)
    pickled = pickle.dumps(model)
    assert len(list(scratch.iterdir())) == 1
    del model
    assert not list(scratch.iterdir())
    assert_alike(pickle.loads(pickled), getattr(rank_bm25, name)(CORPUS))


@forks
def test_a_pickle_in_another_process_whose_fork_leaves_the_index_alone(tmp_path, scratch):
    model = compat.BM25Okapi(CORPUS, k1=1)
    expected, file = model.get_scores(["w3"]).tolist(), tmp_path / "model.pickle"
    file.write_bytes(pickle.dumps(model))
    model.close()
    code = """if True:
        import os, pickle, sys
        model = pickle.load(open(sys.argv[1], "rb"))
        if os.fork():
            os.wait()
        print(len(os.listdir(os.environ["TMPDIR"])), model.get_scores(["w3"]).tolist())
    """
    assert python(code, file).splitlines() == [f"1 {expected}"] * 2
    assert not list(scratch.iterdir())
