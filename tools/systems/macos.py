"""Test what macOS does differently, with builds of py-lmdb that behave on Linux as it does there.

With no step named, it runs these in turn:

    tests [ARGS]   the storage tests, with POSIX semaphores for LMDB's locks
    kills [ARGS]   tools.crash, with the same
    sizes          the size of one index with 4 KiB pages, and with the 16 KiB pages of Apple's processors

It needs pip and a C compiler.
"""

import argparse
import os
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from importlib.metadata import version
from pathlib import Path

from tools.workspace import cached, make_parser

KILLS = 200
_PAGE_SIZE = "env->me_psize = env->me_os_psize;"
# Children are forked, so they inherit the setting.
_AS_MACOS = (
    "import runpy, sys, diskbm25.system; diskbm25.system.LMDB_MAY_USE_SEMAPHORES = True; "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)


def build_lmdb(folder: Path) -> None:
    """One build has both differences. A new file's pages are of $LMDB_PAGE_BYTES, or else of the system's size."""
    pip = [sys.executable, "-m", "pip", "-q"]
    with tempfile.TemporaryDirectory() as scratch:
        wanted = f"lmdb=={version('lmdb')}"
        subprocess.run([*pip, "download", "--no-deps", "--no-binary", "lmdb", "-d", scratch, wanted], check=True)
        with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
            archive.extractall(scratch, filter="data")
        [engine] = Path(scratch).glob("*/lib/mdb.c")
        if _PAGE_SIZE not in (source := engine.read_text()):
            sys.exit("This release of py-lmdb chooses its page size in another way.")
        forced = 'env->me_psize = getenv("LMDB_PAGE_BYTES") ? atoi(getenv("LMDB_PAGE_BYTES")) : env->me_os_psize;'
        engine.write_text(source.replace(_PAGE_SIZE, forced))
        flags = {**os.environ, "CFLAGS": "-O1 -g0 -DMDB_USE_POSIX_SEM"}
        subprocess.run([*pip, "install", "--no-deps", "--target", folder, engine.parents[1]], env=flags, check=True)


def run_module(lmdb: Path, *arguments: str, page_bytes: int = 4096) -> None:
    """Exits if it fails."""
    folders = os.pathsep.join([str(lmdb), os.getcwd()])
    environment = {**os.environ, "PYTHONPATH": folders, "LMDB_PAGE_BYTES": str(page_bytes)}
    if status := subprocess.run([sys.executable, "-c", _AS_MACOS, *arguments], env=environment).returncode:
        sys.exit(status)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("step", nargs="?", choices=["tests", "kills", "sizes"])
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    run = partial(run_module, cached(given.work / "macos" / f"lmdb-{version('lmdb')}", build_lmdb))
    if given.step in (None, "tests"):
        run("pytest", "-q", *(given.arguments or ["tests/storage"]))
    if given.step in (None, "kills"):
        run("tools.crash", "--kills", str(KILLS), *given.arguments, page_bytes=16384)
    if given.step in (None, "sizes"):
        for page_bytes in 4096, 16384:
            run("tools.systems.sizes", page_bytes=page_bytes)


if __name__ == "__main__":
    main()
