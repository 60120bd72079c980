"""One document added to a full index and made durable, beside SQLite FTS5 and tantivy. All three store the text."""

import os
import shutil
import sqlite3
import statistics
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

from diskbm25 import Index
from tools.corpus import Corpus
from tools.engines.tantivy import create_index, write_one_segment
from tools.live.command import passages_in
from tools.live.memory import default_index
from tools.live.results import Result, compared
from tools.live.sizes import Sizes
from tools.timing import seconds
from tools.workspace import cached

ROUNDS, ADDS_A_ROUND = 10, 20
TANTIVY_HEAP = 50_000_000

Add = Callable[[str, str], object]
Opened = Iterator[tuple[Add, Callable[[], int]]]
"""How to commit an id and a text, and how to count the documents."""


def build_fts5(path: Path, corpus: Corpus) -> None:
    path.mkdir()
    with closing(sqlite3.connect(path / "index.db")) as database, database:
        database.execute("create virtual table passages using fts5(id unindexed, text, tokenize='porter unicode61')")
        database.executemany("insert into passages values (?, ?)", enumerate(corpus.texts()))


def build_tantivy(path: Path, corpus: Corpus) -> None:
    write_one_segment(create_index(path, "en_stem", store=True), enumerate(corpus.texts()))


@contextmanager
def ours(path: Path) -> Opened:
    with Index.open(path) as index:
        yield lambda id, text: index.add([{"id": id, "text": text}]), index.__len__


@contextmanager
def fts5(path: Path) -> Opened:
    with closing(sqlite3.connect(path / "index.db", isolation_level=None)) as database:
        database.execute("pragma synchronous = full")
        yield (
            lambda id, text: database.execute("insert into passages values (?, ?)", (id, text)),
            lambda: database.execute("select count(*) from passages").fetchone()[0],
        )


@contextmanager
def tantivy(path: Path) -> Opened:
    """Its writer stays open, and it is spared making each commit searchable."""
    from tantivy import Document, Index

    index = Index.open(str(path))
    index.config_reader(reload_policy="manual")
    writer = index.writer(TANTIVY_HEAP, 1)

    def add(id: str, text: str) -> None:
        writer.add_document(Document(_id=id, text=text))
        writer.commit()

    def count() -> int:
        index.reload()
        return int(index.searcher().num_docs)

    yield add, count
    writer.wait_merging_threads()


def originals(corpus: Corpus) -> list[Path]:
    return [
        default_index(corpus),
        cached(corpus.index_path("live-fts5"), partial(build_fts5, corpus=corpus)),
        cached(corpus.index_path("live-tantivy"), partial(build_tantivy, corpus=corpus)),
    ]


def measure(sizes: Sizes) -> list[Result]:
    corpus = sizes.prose
    texts = list(islice(corpus.texts(), ROUNDS * ADDS_A_ROUND))
    with sizes.scratch() as scratch, ExitStack() as stack:
        engines = [
            stack.enter_context(opened(shutil.copytree(original, scratch / original.name)))
            for opened, original in zip((ours, fts5, tantivy), originals(corpus), strict=True)
        ]
        os.sync()  # or the first commits would pay for the copies
        times: list[list[float]] = [[] for _ in engines]
        for start in range(0, len(texts), ADDS_A_ROUND):
            for (add, _), taken in zip(engines, times, strict=True):
                taken += [seconds(partial(add, f"new-{n}", texts[n])) for n in range(start, start + ADDS_A_ROUND)]
        if {count() for _, count in engines} != {passages_in(corpus) + len(texts)}:
            raise RuntimeError("an engine has not kept every document")
    our_time, fts5_time, tantivy_time = (1e3 * statistics.median(taken) for taken in times)
    return [
        compared(f"One durable add to {corpus.title}, diskbm25 / FTS5", our_time, fts5_time, "ms"),
        compared("The same, diskbm25 / tantivy", our_time, tantivy_time, "ms"),
    ]
