"""The citation collection: its library as an index, and its labelled paragraphs."""

from pathlib import Path

from diskbm25 import Index, sources
from diskbm25.citations.labels import Labelled, label
from diskbm25.evaluation import read_judgments, read_queries

from ..workspace import cached, public_data

SEED = 0


def library(work: Path) -> Index:
    def build(path: Path) -> None:
        with Index.create(path, fields=["title", "text"]) as index:
            index.add(sources.read(public_data("citations/corpus.jsonl.gz")))

    return Index.open(cached(work / "library.idx", build))


def paragraphs(split: str) -> list[Labelled]:
    queries = read_queries(public_data("citations/queries.jsonl"))
    return label(queries, read_judgments(public_data(f"citations/qrels/{split}.tsv")))
