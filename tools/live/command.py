"""The command line in a process of its own, with its heap watched and perhaps limited."""

import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from diskbm25 import Index
from tools.corpus import Corpus

MB = 1 << 20
SAMPLE_SECONDS = 0.005


class Failed(Exception):
    """The command did not do its job."""


class Run(NamedTuple):
    seconds: float
    heap_mb: float  # at its peak
    output: str


def heap_mb(process: int) -> float:
    """Resident anonymous memory. Peak RSS would count the index's mapped pages, which are the system's cache."""
    found = re.search(r"RssAnon:\s+(\d+) kB", Path(f"/proc/{process}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def diskbm25(*arguments: str | Path, limit_mb: int | None = None) -> Run:
    def limit() -> None:
        if limit_mb is not None:
            resource.setrlimit(resource.RLIMIT_DATA, (limit_mb * MB, limit_mb * MB))

    command, peak, start = [sys.executable, "-m", "diskbm25", *map(str, arguments)], 0.0, time.perf_counter()
    with (
        tempfile.TemporaryFile("w+") as output,
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(command, stdout=output, stderr=errors, preexec_fn=limit) as process,
    ):
        while process.poll() is None:
            peak = max(peak, heap_mb(process.pid))
            time.sleep(SAMPLE_SECONDS)
        elapsed = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise Failed(f"{arguments[0]} exited with {process.returncode}:\n{errors.read()}")
        return Run(elapsed, peak, output.read())


def passages_in(corpus: Corpus) -> int:
    """Reading the file also brings it into the system's cache."""
    with corpus.jsonl().open("rb") as file:
        return sum(chunk.count(b"\n") for chunk in iter(lambda: file.read(MB), b""))


def build(path: Path, corpus: Corpus, *options: str, limit_mb: int | None = None) -> Run:
    passages = passages_in(corpus)
    run = diskbm25("index", path, corpus.jsonl(), *options, limit_mb=limit_mb)
    with Index.open(path, readonly=True) as index:
        if len(index) != passages:
            raise Failed(f"{len(index):,} of {passages:,} passages were indexed")
    return run
