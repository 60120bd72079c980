"""One-segment indexes of a corpus's raw text, which each engine analyses for itself."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tools.corpus import Corpus
from tools.engines.ours import write_compact
from tools.engines.tantivy import analyzer, any_of, create_index, write_one_segment
from tools.workspace import cached

Fetch = Callable[[str], list[tuple[str, float, Any]]]
"""From a query's text to the id, score and document of each of its ten best hits."""


def our_index(corpus: Corpus, store: bool = True, positions: bool = True) -> Path:
    def build(path: Path) -> None:
        documents = ({"id": str(row), "text": text} for row, text in enumerate(corpus.texts()))
        write_compact(path, documents, store=store, positions=positions)

    return cached(corpus.index_path(_label("diskbm25", store, positions)), build)


def tantivy_index(corpus: Corpus, tokenizer: str, store: bool = True, positions: bool = True) -> Path:
    """The tokenizer "english" drops stop words, as our plain queries do; "en_stem" keeps them, as our phrases do."""

    def build(path: Path) -> None:
        index = create_index(path, tokenizer, store, positions)
        index.register_tokenizer("english", analyzer("english"))
        write_one_segment(index, enumerate(corpus.texts()))

    return cached(corpus.index_path(_label(f"tantivy-{tokenizer}", store, positions)), build)


def our_fetch(path: Path) -> Fetch:
    from diskbm25 import Index

    index = Index.open(path, readonly=True)
    return lambda text: [(hit.id, hit.score, hit.document) for hit in index.search(text, k=10)]


def tantivy_fetch(path: Path) -> Fetch:
    import tantivy

    index, english = tantivy.Index.open(str(path)), analyzer("english")
    schema, searcher = index.schema, index.searcher()

    def fetch(text: str) -> list[tuple[str, float, Any]]:
        hits = searcher.search(any_of(schema, english.analyze(text)), 10, count=False).hits
        found = [(score, searcher.doc(address).to_dict()) for score, address in hits]
        return [(document["_id"][0], score, document) for score, document in found]

    return fetch


def _label(engine: str, store: bool, positions: bool) -> str:
    return engine + ("-text" if store else "-ids") + ("" if positions else "-no-positions")
