"""Cross-compile the kernel for Arm Linux, test it under qemu, and exchange an index with this machine.

Needs an x86-64 Linux on which the package works, Cython, uv (`pip install uv`), micromamba, and Debian's
qemu-user-static, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross. qemu is called by name and is not registered with
the system, so tests that start another Python cannot run here. Emulation shows results, and nothing about speed.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from diskbm25.kernel._build import GCC_FLAGS, HEADERS
from tools.copies import ROOT, copy_tree, require, run
from tools.workspace import cached, make_parser, note

VERSION = "3.12"
COMPILER, QEMU = "aarch64-linux-gnu-gcc", "qemu-aarch64-static"
SYSTEM_LIBRARIES = "/usr/aarch64-linux-gnu"
# Emulation is slow, so these are few. Any others that start no process can be named instead.
TESTS = [
    "tests/kernel/test_loops.py",
    "tests/kernel/test_packing.py",
    "tests/search/test_exactness.py::test_vector_and_portable_loops_give_the_same_bits",
    "tests/search/test_exactness.py::test_at_real_sizes",
    "tests/search/test_exactness.py::test_intersections_and_counts_agree_with_the_exhaustive_ranking",
    "tests/search/test_exactness.py::test_bounds_hold_when_the_average_length_moves",
]


def fetch_python(folder: Path) -> None:
    source = ["--platform", "linux-aarch64", "-c", "conda-forge", f"python={VERSION}"]
    run("micromamba", "create", "-q", "-y", "--no-pyc", "-p", folder, *source, cwd=ROOT)


def fetch_packages(folder: Path) -> None:
    machine = ["--python-platform", "aarch64-manylinux_2_28", "--python-version", VERSION]
    run("uv", "pip", "install", "-q", "--target", folder, *machine, "-r", "pyproject.toml", "--extra", "test", cwd=ROOT)


def compile_module(copy: Path, prefix: Path, quick: bool, source: Path) -> None:
    flags = [*GCC_FLAGS, "-O0"] if quick and source.stem != "blocks" else GCC_FLAGS
    headers = ["-I", prefix / f"include/python{VERSION}", "-I", copy / HEADERS]
    files = [source.with_suffix(".c"), "-o", source.with_suffix(".so")]
    subprocess.run([COMPILER, "-shared", "-fPIC", "-fno-strict-overflow", *flags, *headers, *files], check=True)


def build(copy: Path, prefix: Path, quick: bool) -> None:
    copy_tree(copy, translated=True)
    script = "from Cython.Build import cythonize; cythonize('diskbm25/kernel/*/*.pyx', quiet=True)"
    run(sys.executable, "-c", script, cwd=copy)
    note("compiling the kernel for Arm")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(partial(compile_module, copy, prefix, quick), copy.glob("diskbm25/kernel/*/*.pyx")))


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("tests", nargs="*", default=TESTS, help="what pytest runs (default: the loops, and exactness)")
    parser.add_argument("--quick", action="store_true", help="optimise only the module of the vector loops")
    options = parser.parse_args()
    require(COMPILER, QEMU, "micromamba", "uv")
    prefix = cached(options.work / "arm-python", fetch_python)
    packages = cached(options.work / "arm-packages", fetch_packages)
    with tempfile.TemporaryDirectory() as folder:
        copy, ours, theirs = Path(folder, "source"), Path(folder, "x86.idx"), Path(folder, "arm.idx")
        build(copy, prefix, options.quick)
        # The plainest CPU is the quickest to emulate, and shows that no later instruction is needed.
        emulated = [QEMU, "-cpu", "cortex-a53", "-L", SYSTEM_LIBRARIES, prefix / f"bin/python{VERSION}"]
        on_arm = partial(run, *emulated, cwd=copy, PYTHONPATH=str(packages))
        on_x86 = partial(run, sys.executable, cwd=ROOT)

        exchange = ["-m", "tools.arm.exchange"]
        lines = on_x86(*exchange, ours, capture=True)
        lines += on_arm(*exchange, theirs, ours, capture=True)
        lines += on_x86(*exchange, Path(folder, "again.idx"), theirs, capture=True)
        answers = set(lines.splitlines())
        if len(answers) != 1:
            sys.exit("The answers depend on which CPU wrote the index, or on which read it.")
        searches = json.loads(answers.pop())[0]
        print(f"{sum(map(len, searches)):,} hits of {len(searches)} searches have the same bits on both.", flush=True)

        on_arm("-m", "pytest", "-q", *options.tests)


if __name__ == "__main__":
    main()
