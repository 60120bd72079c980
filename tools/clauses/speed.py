"""Times on the prose corpus, from text to ten ids and scores, with a warm cache and one segment."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median, quantiles
from typing import Any

from diskbm25 import Index
from diskbm25.query import Phrase
from diskbm25.search import expansions
from tools.cells import CELLS, QUERY_COUNTS
from tools.corpus import Corpus
from tools.engines.ours import write_compact
from tools.engines.tantivy import write_one_segment
from tools.queries import query_texts
from tools.table import figure, markdown
from tools.timing import best_seconds, seconds
from tools.workspace import cached, megabytes

ROUNDS = 15


def build(corpus: Corpus, positions: bool, path: Path) -> None:
    documents = ({"id": row, "text": text} for row, text in enumerate(corpus.texts()))
    write_compact(path, documents, store=False, positions=positions)


def our_index(corpus: Corpus, positions: bool = True) -> Index:
    path = corpus.index_path("positions" if positions else "no-positions")
    return Index.open(cached(path, partial(build, corpus, positions)), readonly=True)


def tantivy_index(corpus: Corpus) -> Any:
    """Its English analyzer, which stems and keeps stop words, as our phrases do."""
    import tantivy

    def make(path: Path) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("_id", stored=True, tokenizer_name="raw", index_option="basic")
        schema.add_text_field("text", tokenizer_name="en_stem", index_option="position")
        path.mkdir()
        write_one_segment(tantivy.Index(schema.build(), str(path)), enumerate(corpus.texts()))

    return tantivy.Index.open(str(cached(corpus.index_path("tantivy-positions"), make)))


def keystrokes(work: Path) -> str:
    """Each query's time is its least in five passes, so that the tail is the queries' and not the machine's.

    The engine remembers the words that it has lately looked up. Each pass starts with none of them.
    """
    corpus = Corpus(work)
    finished = query_texts(corpus, "web")
    typed = [query[:end] for query in finished for end in range(1, len(query) + 1)]
    with our_index(corpus) as index:

        def timed_pass(queries: list[str], forgetting: bool, **options: Any) -> Iterator[float]:
            for number, query in enumerate(queries):
                if forgetting or not number:
                    expansions.recent.clear()
                yield 1e6 * seconds(partial(index.search, query, documents=False, **options))

        def row(title: str, queries: list[str], forgetting: bool = False, **options: Any) -> list[str]:
            times = list(map(min, *(list(timed_pass(queries, forgetting, **options)) for _ in range(5))))
            figures = median(times), quantiles(times, n=100)[-1], max(times)
            return [title, f"{len(queries):,}", *map(figure, figures)]

        rows = [
            row("Finished, plain", finished),
            row("Every keystroke, in order", typed, prefix=True, typos=True),
            row("The same, remembering no words", typed, forgetting=True, prefix=True, typos=True),
        ]
    return markdown(["The web log, µs a query", "Queries", "Median", "p99", "Slowest"], rows)


def phrases(work: Path) -> str:
    """Both start from the text. tantivy neither counts its matches nor fetches their ids."""
    corpus = Corpus(work)
    with our_index(corpus) as index:
        rows = [phrase_row(index, tantivy_index(corpus), corpus, log) for log in ("web", "questions")]
    header = ["Each query as a phrase, µs", "diskbm25", "tantivy", "Ratio", "tantivy, parsed before", "Matches in all"]
    return markdown(header, rows)


def phrase_row(index: Index, peer: Any, corpus: Corpus, log: str) -> list[str]:
    texts = [text.replace('"', " ").replace("\\", " ") for text in query_texts(corpus, log, QUERY_COUNTS[log])]
    clauses, quoted, searcher = list(map(Phrase, texts)), [f'"{text}"' for text in texts], peer.searcher()
    parsed = [peer.parse_query(text, ["text"]) for text in quoted]
    calls: dict[str, Callable[[], object]] = {
        "ours": lambda: [index.search(phrase, documents=False).ids for phrase in clauses],
        "theirs": lambda: [searcher.search(peer.parse_query(text, ["text"]), 10, count=False).hits for text in quoted],
        "parsed": lambda: [searcher.search(query, 10, count=False).hits for query in parsed],
    }
    ours, theirs, spared = (1e6 * time / len(texts) for time in best_seconds(calls, ROUNDS).values())
    matches = f"{sum(map(index.count, clauses)):,} and {sum(searcher.search(query, 1).count for query in parsed):,}"
    return [log, figure(ours), figure(theirs), f"{theirs / ours:.2f}x", figure(spared), matches]


def cost_of_positions(work: Path) -> str:
    corpus, cells = Corpus(work), {}
    with our_index(corpus) as having, our_index(corpus, positions=False) as lacking:
        for cell, (log, k) in CELLS.items():
            queries = query_texts(corpus, log, QUERY_COUNTS[log])
            calls = {index: partial(index.search_many, queries, k, documents=False) for index in (having, lacking)}
            cells[f"{cell}, µs"] = [1e6 * time / len(queries) for time in best_seconds(calls, ROUNDS).values()]
        cells["Geometric mean, µs"] = list(map(geometric_mean, zip(*cells.values(), strict=True)))
        cells["Compact size, MB"] = [megabytes(Path(index.path)) for index in (having, lacking)]
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        cells["Build and optimize, s"] = [
            seconds(partial(build, corpus, positions, Path(scratch, str(positions)))) for positions in (True, False)
        ]
    rows = [[name, figure(first), figure(second), f"{first / second:.2f}x"] for name, (first, second) in cells.items()]
    return markdown(["Plain queries", "With positions", "Without", "Ratio"], rows)
