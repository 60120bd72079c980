"""A query as typed, on prose with default settings: analysis and search, then ten documents, then their snippets."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from diskbm25 import Highlight, Index
from tools.agreement import check_similar
from tools.corpus import Corpus
from tools.engines.texts import our_fetch, our_index, tantivy_fetch, tantivy_index
from tools.performance.results import Report, Result
from tools.queries import query_texts
from tools.timing import best_seconds

QUERY_COUNTS = {"web": 301, "questions": 500}


def ids_alone(index: Index, text: str) -> list[str]:
    return index.search(text, documents=False).ids


def snippets(index: Index, text: str) -> list[Highlight]:
    return index.highlight_many([hit.document["text"] for hit in index.search(text) if hit.document], text)


def snippets_singly(index: Index, text: str) -> list[Highlight]:
    return [index.highlight(hit.document["text"], text) for hit in index.search(text) if hit.document]


def search_all(search: Callable[[str], object], texts: list[str]) -> None:
    for text in texts:
        search(text)


def measure(work: Path) -> Report:
    corpus, results = Corpus(work), []
    path = our_index(corpus)
    index, fetches = Index.open(path, readonly=True), (our_fetch(path), tantivy_fetch(tantivy_index(corpus, "english")))
    searches = [*fetches, *(partial(search, index) for search in (ids_alone, snippets, snippets_singly))]
    for log, count in QUERY_COUNTS.items():
        texts = query_texts(corpus, log, count)
        rankings = [[[(int(row), score) for row, score, _ in fetch(text)] for text in texts] for fetch in fetches]
        check_similar("diskbm25 against tantivy", *rankings)
        for text in texts:
            if sum(bool(snippet.snippet_spans) for snippet in snippets(index, text)) != len(ids_alone(index, text)):
                raise RuntimeError(f"A hit for {text!r} has no snippet that shows a match")
        best = best_seconds({search: partial(search_all, search, texts) for search in searches})
        ours, theirs, ids, highlighted, singly = (seconds * 1e6 / len(texts) for seconds in best.values())
        results += [
            Result(f"search(text) with ten documents, {log}", "µs", ours, "tantivy", theirs),
            Result(f"The same with their snippets, {log}", "µs", highlighted, "ids alone", ids, own=True),
            Result(f"The same with a call for each snippet, {log}", "µs", singly, "ids alone", ids, own=True),
        ]
    return Report(results)
