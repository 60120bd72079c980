"""Compiles the kernel for Windows with MinGW, and keeps each module until its sources change."""

import hashlib
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tools.workspace import cached

COMPILER = "x86_64-w64-mingw32-gcc"
KERNEL = Path("diskbm25/kernel")
# The build only has to be right, and -O1 takes a third of the time. Python needs its own C runtime, the universal one.
_FLAGS = ["-O1", "-ffp-contract=off", "-fwrapv", "-DNDEBUG", "-DMS_WIN64=", "-D_UCRT", "-shared", "-static", "-s"]


def build_kernel(python: Path, cache: Path, jobs: int) -> None:
    """Puts a .pyd beside each .pyx, for the Windows Python in the folder `python`."""
    cache.mkdir(parents=True, exist_ok=True)
    specs = subprocess.check_output([COMPILER, "-dumpspecs"], text=True)
    (cache / "specs").write_text(specs.replace("-lmsvcrt", "-lucrt"))
    shared = b"".join(file.read_bytes() for file in sorted([*KERNEL.rglob("*.pxd"), *KERNEL.rglob("*.h")]))

    def build(source: Path) -> None:
        digest = hashlib.sha256(repr(_FLAGS).encode() + shared + source.read_bytes()).hexdigest()[:16]
        module = cached(cache / f"{source.stem}-{digest}.pyd", partial(_compile, source, python))
        shutil.copyfile(module, source.with_suffix(".pyd"))

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(build, sorted(KERNEL.rglob("*.pyx"))))


def build_random_library(library: Path) -> None:
    """Packages written in Rust, such as watchfiles, import one function from a library that Wine 8 lacks."""
    source = """
        #include <windows.h>
        #include <ntsecapi.h>
        __declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T size) { return RtlGenRandom(data, size); }
    """
    subprocess.run([COMPILER, "-shared", "-xc", "-", "-o", library], input=source, text=True, check=True)


def _compile(source: Path, python: Path, module: Path) -> None:
    in_c = module.with_suffix(".c")
    subprocess.run([sys.executable, "-m", "cython", "-3", source, "-o", in_c], check=True)
    folders = python / "include", source.parent, KERNEL / "base", KERNEL / "codec"
    [library] = python.glob("python3?*.dll")
    options = [*_FLAGS, f"-specs={module.parent / 'specs'}", *(f"-I{folder}" for folder in folders)]
    subprocess.run([COMPILER, *options, in_c, library, "-o", module], check=True)
    in_c.unlink()
