"""Build the kernel with ASan and UBSan in a temporary copy, and run it on damaged indexes.

Needs GCC and the lint extra, on Linux. Fails on a sanitizer's report, a signal, a hang or an error that is not ours.
"""

import argparse
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tools.workspace import note

ROOT = Path(__file__).parents[2]
FLAGS = ["-O0", "-g1", "-ffp-contract=off", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
TRIALS, SHORT_TRIALS = 5000, 600
WORKERS = os.cpu_count() or 1
# Read before the threads start: the first use of sysconfig is not thread-safe.
SUFFIX, INCLUDE = sysconfig.get_config_var("EXT_SUFFIX"), sysconfig.get_path("include")


def copy_sources(copy: Path) -> None:
    for folder in ("diskbm25", "tools"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("*.so", "__pycache__"))


def translate(copy: Path) -> None:
    """C that an editable install left, and that is newer than its sources, is kept."""
    script = f"from Cython.Build import cythonize; cythonize('diskbm25/kernel/*/*.pyx', nthreads={WORKERS}, quiet=True)"
    subprocess.run([sys.executable, "-c", script], cwd=copy, check=True)


def compile_module(source: Path) -> None:
    translated, library = source.with_suffix(".c"), source.with_suffix(SUFFIX)
    headers = ["-I", INCLUDE, "-I", str(source.parents[1] / "codec")]
    subprocess.run(["gcc", "-shared", "-fPIC", *FLAGS, *headers, translated, "-o", library], check=True)


def run_trials(copy: Path, seeds: range) -> bool:
    """In a process of their own, which imports the copy. Returns whether all passed."""
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    environment = {
        **os.environ,
        "PYTHONPATH": str(copy),
        "LD_PRELOAD": runtime,  # the interpreter itself is not linked with it
        "PYTHONMALLOC": "malloc",  # or small pages would share one block, with no guard between them
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1",
        "UBSAN_OPTIONS": "print_stacktrace=1",
    }
    command = [sys.executable, "-m", "tools.sanitize.trials", str(seeds.start), str(seeds.stop)]
    done = subprocess.run(command, cwd=copy, env=environment, stdout=subprocess.PIPE, text=True, check=False)
    last = done.stdout.strip().rpartition("\n")[2]
    print(f"failed in {last}" if done.returncode else last, flush=True)
    return done.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help=f"{SHORT_TRIALS:,} trials instead of {TRIALS:,}")
    parser.add_argument("--seed", type=int, help="repeat the one trial that has this seed")
    options = parser.parse_args()
    trials = SHORT_TRIALS if options.short else TRIALS
    shares = [range(trials * worker // WORKERS, trials * (worker + 1) // WORKERS) for worker in range(WORKERS)]
    if options.seed is not None:
        shares = [range(options.seed, options.seed + 1)]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(WORKERS) as pool:
        copy = Path(folder)
        copy_sources(copy)
        note("building the kernel with sanitizers")
        translate(copy)
        list(pool.map(compile_module, copy.glob("diskbm25/kernel/*/*.pyx")))
        passed = list(pool.map(partial(run_trials, copy), shares))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
