import random

import pytest

from diskbm25 import VARIANTS, InvalidArgument, bm25

from .oracle import Oracle
from .support import random_terms

RNG = random.Random(0)
CORPUS = [random_terms(RNG, 30) for _ in range(200)]
QUERIES = [[*random_terms(RNG, 6), "w9"] for _ in range(10)]


@pytest.mark.parametrize("variant", VARIANTS[1:])
def test_variants_are_those_of_bm25s(make_index, variant):
    bm25s = pytest.importorskip("bm25s")
    peer, index = bm25s.BM25(method=variant, k1=1.2, b=0.6, delta=0.7), make_index(CORPUS)
    peer.index(list(map(list, CORPUS)), show_progress=False)
    for query in QUERIES:
        scores = index.score(query, index.ids(), variant=variant, k1=1.2, b=0.6, delta=0.7)
        assert scores == pytest.approx(peer.get_scores(query).tolist(), rel=1e-6)


def test_the_plain_function_is_the_oracle_rounded():
    oracle = Oracle(enumerate(CORPUS))
    for query in QUERIES:
        expected = oracle.scores(query, k1=0.9, b=0.4).values()
        assert bm25(CORPUS, [*query, "absent"], k1=0.9, b=0.4) == [round(score, 4) for score in expected]


def test_the_plain_function_at_the_edges():
    assert bm25([], ["oak"]) == []
    assert bm25([[], []], ["oak"]) == bm25([["oak"], ["elm"]], []) == [0.0, 0.0]
    assert bm25(iter([["oak"], ["elm"]]), ["oak"]) == [0.6931, 0.0]


@pytest.mark.parametrize("arguments", [(["oak elm"], ["oak"]), ([["oak"]], "oak"), ([], [], -1), ([], [], 1, 2)])
def test_the_plain_function_refuses(arguments):
    with pytest.raises(InvalidArgument):
        bm25(*arguments)
