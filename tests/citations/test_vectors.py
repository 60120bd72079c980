import random
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from diskbm25 import InvalidArgument, MissingExtra, StorageError
from diskbm25.citations import Matcher, prepare, vectors
from diskbm25.citations.averaging import WEIGHTINGS, Averager

from .conftest import PAPERS

WORDS = " ".join(text for _, text in PAPERS.values()).split()


def folder_of(index):
    return Path(index.path, "citations", "vectors")


def assert_ranks_as_brute_force(index, matcher, weighting):
    averager, query = Averager.load(folder_of(index)), "translation of English sentences"

    def embed(text):
        return averager.embed(index.analyze(text))[WEIGHTINGS.index(weighting)]

    cosines = {p["id"]: embed(f"{p.get('title', '')} {p['text']}") @ embed(query) for p in index.documents()}
    papers = matcher.match(query, k=4).papers
    np.testing.assert_allclose([p.score for p in papers], sorted(cosines.values())[::-1][:4], atol=1e-5)
    np.testing.assert_allclose([p.score for p in papers], [cosines[p.id] for p in papers], atol=1e-5)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_vectors_follow_any_history(prepared, monkeypatch, weighting):
    monkeypatch.setattr(vectors, "_COSINES_A_SCAN", 5)
    monkeypatch.setattr(vectors, "_ROWS_A_PRODUCT", 2)
    rng, matcher = random.Random(0), Matcher(prepared, weighting, recall={weighting: 4})
    for _ in range(15):
        prepared.add({"id": str(rng.randrange(8)), "text": " ".join(rng.sample(WORDS, 6))} for _ in range(3))
        prepared.delete(rng.sample(list(prepared), 2))
        assert_ranks_as_brute_force(prepared, matcher, weighting)
    assert (folder_of(prepared) / "sif.f32").stat().st_size <= 20 * 32 * 4  # rows were used again


def test_only_changed_papers_are_embedded(prepared):
    assert prepare(prepared) == (7, 0, 0)
    prepared.add([prepared.get("bleu"), {"id": "moses", "text": "phrases"}, {"id": "new", "text": "graph"}])
    prepared.delete("parser")
    prepared.optimize()
    assert prepare(prepared) == (7, 2, 1)
    assert prepare(prepared, rebuild=True) == (7, 7, 0)


def test_an_emptied_library_matches_nothing(prepared):
    prepared.delete(list(prepared))
    assert Matcher(prepared, "sif").match("parse trees [1]") == ([], {"1": None}, [])


def test_an_interrupted_update_leaves_no_wrong_vector(prepared):
    original = prepared.get("moses")
    prepared.add([{"id": "moses", "text": "graph nodes"}])
    with mock.patch("os.fsync", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        prepare(prepared)
    prepared.add([original])
    assert_ranks_as_brute_force(prepared, Matcher(prepared, "idf"), "idf")


def test_a_matcher_sees_a_rebuild_and_a_failed_one_loses_nothing(prepared):
    matcher = Matcher(prepared, "sif")
    prepare(prepared, dimensions=8)
    with pytest.raises(InvalidArgument):
        prepare(prepared, word_vectors="absent.txt")
    assert_ranks_as_brute_force(prepared, matcher, "sif")
    assert sorted(path.name for path in folder_of(prepared).parent.iterdir()) == ["format", "vectors"]


@pytest.mark.parametrize("name", ["sif.f32", "words.npy", "statistics.npz", "terms.json", "papers.sqlite"])
def test_a_truncated_file_says_how_to_recover(prepared, name):
    path = folder_of(prepared) / name
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(StorageError, match="--rebuild"):
        Matcher(prepared, "sif").match("parse trees")


@pytest.mark.parametrize(("python", "advice"), [((3, 13, 9), "pip install"), ((3, 14, 0), "Python 3.13 or earlier")])
@pytest.mark.parametrize("options", [{}, {"word_vectors": "glove.txt"}])
def test_a_missing_gensim_gets_advice_that_works_on_this_python(library, monkeypatch, python, advice, options):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    monkeypatch.setattr("diskbm25.citations.words.sys", mock.Mock(version_info=python))
    with pytest.raises(MissingExtra, match=advice):
        prepare(library, **options)


def test_the_index_is_none_the_worse(prepared, tmp_path):
    prepared.check()
    prepared.compact()
    prepared.backup(tmp_path / "copy")
    assert_ranks_as_brute_force(prepared, Matcher(prepared, "sif"), "sif")
