"""Ranking quality on public test collections."""

import pytest

from tools.quality import ANSERINI, MARGIN, Collection, run_diskbm25


@pytest.mark.parametrize("name", ANSERINI)
def test_ndcg_is_level_with_anserini(data, name):
    pytest.importorskip("ir_measures")
    if not (data / name).is_dir():
        pytest.skip(f"DISKBM25_DATA holds no {name}")
    collection = Collection.load(name)
    assert collection.ndcg(run_diskbm25(collection)) >= ANSERINI[name] - MARGIN
