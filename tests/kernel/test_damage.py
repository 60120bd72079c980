"""The trials of `python -m tools.sanitize`, a few of them, on the kernel as it is built."""

import shutil
from random import Random

import pytest

from diskbm25 import Index
from tools.sanitize.trials import make_originals, operations, trial

TRIALS = 100


@pytest.mark.slow
def test_damage_behind_a_good_checksum_raises_only_our_errors(tmp_path):
    originals = make_originals(tmp_path)
    for original in originals:  # An operation that is refused even without damage would test nothing.
        with Index.open(shutil.copytree(original, original.with_suffix(".sound"))) as index:
            for operation in operations(Random(0), index):
                operation()
    seen = sum(trial(seed, originals, announce=print) for seed in range(TRIALS))
    assert seen > TRIALS * 0.6  # the rest made another valid index, or changed nothing
