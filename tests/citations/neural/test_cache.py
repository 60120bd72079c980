import multiprocessing

import numpy as np
import pytest

from diskbm25 import StorageError
from diskbm25.citations.embedding.cache import VectorCache

neural = pytest.importorskip("diskbm25.citations.neural", exc_type=ImportError)


def test_cached_papers_are_not_encoded_again(bert, task, tmp_path):
    first = neural.BiEncoder(bert, tmp_path).score(task.texts, task.candidates)
    model, encoded = neural.BiEncoder(bert, tmp_path), []
    model._network.register_forward_pre_hook(lambda _, inputs: encoded.extend(inputs[0]["input_ids"]))
    again = model.score(task.texts, [[*papers, "new wool"] for papers in task.candidates])
    assert len(encoded) == len(task.texts) + 1
    np.testing.assert_array_equal(np.array(again)[:, :-1], first)


def test_a_retrained_folder_gets_new_vectors(bert, task, tmp_path):
    scores = []
    for epochs in (1, 3):
        neural.train_bi_encoder(task.examples, tmp_path / "model", bert, epochs=epochs)
        scores.append(neural.BiEncoder(tmp_path / "model", tmp_path / "cache").score(task.texts, task.candidates))
    np.testing.assert_array_equal(scores[1], neural.BiEncoder(tmp_path / "model").score(task.texts, task.candidates))
    assert not np.array_equal(*scores)


def _fill(cache, first):
    for number in range(first, first + 20):
        cache.put({str(number): np.full(4, number)})


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_processes_share_a_cache(tmp_path):
    cache = VectorCache(tmp_path / "new", "model")
    writers = [multiprocessing.get_context("fork").Process(target=_fill, args=(cache, first)) for first in (0, 10, 20)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0, 0, 0]
    found = cache.get([str(number) for number in range(50)])
    assert {text: vector.tolist() for text, vector in found.items()} == {str(n): [n] * 4 for n in range(40)}


def test_a_damaged_cache_says_what_to_do(tmp_path):
    (tmp_path / "model.sqlite3").write_text("not a database " * 100)
    with pytest.raises(StorageError, match=r"model\.sqlite3.*may be deleted"):
        VectorCache(tmp_path, "model").get(["oak"])
