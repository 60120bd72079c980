"""Pruning stays exact where rounding could swallow a bound."""

import pytest

from diskbm25 import Index


@pytest.mark.parametrize("k", [2, 3, 10])
def test_a_heavy_leaf_does_not_swallow_the_bounds_of_light_ones(tmp_path, k):
    # The first window sets a threshold. In the last, one bound is over 2**53 times the others.
    texts = ["apple pear plum plum"] * 3000 + ["quince", "apple pear"]
    query = 'quince^1000000 apple^0.000001 pear^0.000001 -"plum apple"'
    with Index.create(tmp_path / "index") as index:
        index.add({"id": str(number), "text": text} for number, text in enumerate(texts))
        assert index.search(query, k=k, syntax=True).ids == ["3000", "3001", *map(str, range(k - 2))]
