"""Which loops a CPU is given. Other tests try each of those, so they would not notice one that is missing."""

import platform
import sys
from pathlib import Path

import pytest

from diskbm25.kernel.codec.blocks import LOOPS, use_loops

AVX512 = {"avx512f", "avx512bw", "avx512vl", "avx512vbmi", "avx512_vbmi2", "bmi1", "bmi2"}


def test_the_loops_are_those_that_the_system_says_the_cpu_has():
    if platform.machine().lower() in ("aarch64", "arm64"):
        assert LOOPS == ("neon", "portable")
    elif sys.platform == "linux":
        flags = set(Path("/proc/cpuinfo").read_text().split())
        needs = {"avx512": AVX512, "avx2": {"avx2", "popcnt"}, "portable": set()}
        assert list(LOOPS) == [name for name, needed in needs.items() if needed <= flags]
    else:
        assert LOOPS in [("avx512", "avx2", "portable"), ("avx2", "portable"), ("portable",)]


@pytest.mark.parametrize("name", sorted({"avx512", "avx2", "neon", "sse"} - set(LOOPS)))
def test_other_loops_are_refused(name):
    assert not use_loops(name)
