"""A cold cache on zipf 3M: evict the index, then open it in a new process and answer some questions.

Imports are left out. Bytes are those that the kernel fetched from storage, read-ahead included. Linux only.
"""

import json
from functools import partial
from pathlib import Path

from tools.corpus import ZIPF_3M, Corpus
from tools.engines import Ours, Tantivy
from tools.performance.past_memory.cache import evict
from tools.performance.process import python
from tools.performance.results import Report, Result
from tools.queries import query_tokens
from tools.timing import interleave

QUERY_COUNT = 20

OURS = """
from diskbm25 import Index, Tokens
def answer(path, queries):
    index = Index.open(path, readonly=True)
    return [index.search(Tokens(tokens), k=10, documents=False).ids for tokens in queries]
"""
TANTIVY = """
import tantivy
def answer(path, queries):
    index = tantivy.Index.open(path)
    searcher = index.searcher()
    parsed = (index.parse_query(" ".join(tokens), ["text"]) for tokens in queries)
    found = (searcher.search(query, 10, count=False).hits for query in parsed)
    return [[searcher.doc(address)["_id"][0] for _, address in hits] for hits in found]
"""
METER = """
import json, sys, time
def bytes_read():
    return int(dict(line.split(": ") for line in open("/proc/self/io"))["read_bytes"])
before, start = bytes_read(), time.perf_counter()
hits = sum(map(len, answer(sys.argv[1], json.loads(sys.argv[2]))))
print(time.perf_counter() - start, bytes_read() - before, hits)
"""


def run_cold(program: str, path: Path, queries: list[list[str]]) -> tuple[float, float]:
    """Milliseconds taken and megabytes read."""
    evict(path)
    seconds, bytes_read, hits = map(float, python("-c", program + METER, path, json.dumps(queries)).split())
    if not hits:
        raise RuntimeError(f"Nothing was found in {path}")
    if not bytes_read:
        raise RuntimeError(f"Nothing was read from {path}: put the work folder on a disk, not in memory")
    return seconds * 1e3, bytes_read / 1e6


def measure(work: Path) -> Report:
    corpus = Corpus(work, ZIPF_3M)
    queries = query_tokens(corpus, "questions", QUERY_COUNT)
    samples = interleave(
        {
            engine.name: partial(run_cold, program, engine.index_path(corpus), queries)
            for engine, program in ((Ours, OURS), (Tantivy, TANTIVY))
        }
    )
    our_time, our_bytes = map(min, *samples[Ours.name])
    their_time, their_bytes = map(min, *samples[Tantivy.name])
    label = f"Cold cache, {QUERY_COUNT} questions, synthetic zipf 3M"
    return Report(
        [
            Result(f"{label}: time", "ms", our_time, Tantivy.name, their_time),
            Result(f"{label}: read", "MB", our_bytes, Tantivy.name, their_bytes),
        ]
    )
