"""The trials of `python -m tools.sanitize`, a few of them, on the kernel as it is built."""

from tools.sanitize.trials import make_originals, trial

TRIALS = 100


def test_damage_behind_a_good_checksum_raises_only_our_errors(tmp_path):
    originals = make_originals(tmp_path)
    seen = sum(trial(seed, originals, announce=print) for seed in range(TRIALS))
    assert seen > TRIALS * 0.6  # the rest made another valid index, or changed nothing
