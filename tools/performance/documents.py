"""One query as typed, on prose: analysis, search, and reading the ten best documents."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from tools.agreement import check_similar
from tools.corpus import Corpus
from tools.engines.ours import write_compact
from tools.engines.tantivy import analyzer, any_of, create_index, write_one_segment
from tools.performance.results import Report, Result
from tools.queries import query_texts
from tools.timing import best_seconds
from tools.workspace import cached

QUERY_COUNTS = {"web": 301, "questions": 500}

Search = Callable[[str], list[tuple[str, float, Any]]]
"""From a query's text to (id, score, document) for each hit."""


def open_ours(corpus: Corpus) -> Search:
    from diskbm25 import Index

    def build(path: Path) -> None:
        write_compact(
            path, ({"id": str(row), "text": text} for row, text in enumerate(corpus.texts())), positions=False
        )

    index = Index.open(cached(corpus.index_path("diskbm25-stored"), build), readonly=True)
    return lambda text: [(hit.id, hit.score, hit.document) for hit in index.search(text, k=10)]


def open_tantivy(corpus: Corpus) -> Search:
    import tantivy

    english = analyzer("english")

    def build(path: Path) -> None:
        index = create_index(path, "english", store=True)
        index.register_tokenizer("english", english)
        write_one_segment(index, enumerate(corpus.texts()))

    index = tantivy.Index.open(str(cached(corpus.index_path("tantivy-stored"), build)))
    schema, searcher = index.schema, index.searcher()

    def search(text: str) -> list[tuple[str, float, Any]]:
        hits = searcher.search(any_of(schema, english.analyze(text)), 10, count=False).hits
        found = [(score, searcher.doc(address).to_dict()) for score, address in hits]
        return [(document["_id"][0], score, document) for score, document in found]

    return search


def search_all(search: Search, texts: list[str]) -> None:
    for text in texts:
        search(text)


def measure(work: Path) -> Report:
    corpus = Corpus(work)
    searches = {"diskbm25": open_ours(corpus), "tantivy": open_tantivy(corpus)}
    results = []
    for log, count in QUERY_COUNTS.items():
        texts = query_texts(corpus, log, count)
        rankings = [
            [[(int(row), score) for row, score, _ in search(text)] for text in texts] for search in searches.values()
        ]
        check_similar("diskbm25 against tantivy", *rankings)
        best = best_seconds({name: partial(search_all, search, texts) for name, search in searches.items()})
        ours, theirs = (best[name] * 1e6 / len(texts) for name in searches)
        results.append(Result(f"search(text) with ten documents, {log}", "µs", ours, "tantivy", theirs))
    return Report(results)
