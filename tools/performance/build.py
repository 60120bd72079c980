"""From the prose corpus's raw JSON Lines to a committed index of ids and terms, each in a new process."""

import compileall
import tempfile
from functools import partial
from pathlib import Path

from tools.corpus import Corpus
from tools.performance.process import python
from tools.performance.results import Report, Result
from tools.timing import interleave, seconds

# Lines are parsed in Rust, and the heap is large enough that nothing is merged.
TANTIVY = """
import os, sys, tantivy
path, source, option = sys.argv[1:]
os.mkdir(path)
schema = tantivy.SchemaBuilder()
schema.add_text_field("_id", stored=True, tokenizer_name="raw", index_option="basic")
schema.add_text_field("text", tokenizer_name="en_stem", index_option=option)
writer = tantivy.Index(schema.build(), path).writer(512_000_000, 2)
for line in open(source, encoding="utf-8"):
    writer.add_json(line)
writer.commit()
"""


def build_ours(path: Path, source: Path, positions: bool) -> None:
    python("-m", "diskbm25", "index", path, source, "--no-store", "--positions" if positions else "--no-positions")


def build_tantivy(path: Path, source: Path, positions: bool) -> None:
    python("-c", TANTIVY, path, source, "position" if positions else "freq")


def count_ours(path: Path) -> int:
    from diskbm25 import Index

    with Index.open(path, readonly=True) as index:
        return len(index)


def count_tantivy(path: Path) -> int:
    import tantivy

    return int(tantivy.Index.open(str(path)).searcher().num_docs)


BUILDERS = {"diskbm25": (build_ours, count_ours), "tantivy": (build_tantivy, count_tantivy)}


def time_build(engine: str, source: Path, passages: int, positions: bool) -> float:
    build, count = BUILDERS[engine]
    with tempfile.TemporaryDirectory(dir=source.parent) as scratch:
        path = Path(scratch, "index")
        elapsed = seconds(partial(build, path, source, positions))
        if (indexed := count(path)) != passages:
            raise RuntimeError(f"{engine} indexed {indexed:,} of {passages:,} passages")
    return elapsed


def measure(work: Path) -> Report:
    import diskbm25

    compileall.compile_dir(Path(diskbm25.__file__).parent, quiet=1)  # as pip does
    source = Corpus(work).jsonl()
    passages = source.read_bytes().count(b"\n")
    results = []
    for title, positions in ("with positions", True), ("without", False):
        times = interleave({engine: partial(time_build, engine, source, passages, positions) for engine in BUILDERS})
        ours, theirs = min(times["diskbm25"]), min(times["tantivy"])
        results.append(Result(f"Build from JSON Lines {title}, prose", "s", ours, "tantivy", theirs))
    return Report(results)
