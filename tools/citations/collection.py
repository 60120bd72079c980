"""The citation collection: its library as an index, and its labelled paragraphs."""

from pathlib import Path

from diskbm25 import Index, sources
from diskbm25.citations.labels import Labelled, label
from diskbm25.evaluation import read_judgments, read_queries

from ..workspace import cached, public_data, remove

SEED = 0


def library(work: Path) -> Index:
    def build(path: Path) -> None:
        with Index.create(path, fields=["title", "text"]) as index:
            index.add(sources.read(public_data("citations/corpus.jsonl.gz")))

    return Index.open(cached(work / "library.idx", build))


def pool(work: Path) -> Index:
    """The library with all but the much-cited papers deleted."""

    def cut(path: Path) -> None:
        with library(work) as whole:
            whole.backup(path)
        with Index.open(path) as index:
            index.delete(set(index) - set(public_data("citations/cited-pool.txt").read_text().split()))
            index.optimize()

    return Index.open(cached(work / "pool.idx", cut))


def bare_folder(work: Path, name: str) -> Path:
    """A matcher's folder in which nothing is prepared or trained. All of them share the papers' cached vectors."""
    remove(folder := work / name)
    folder.mkdir()
    (work / "cache").mkdir(exist_ok=True)
    (folder / "cache").symlink_to(work / "cache")
    return folder


def paragraphs(split: str) -> list[Labelled]:
    queries = read_queries(public_data("citations/queries.jsonl"))
    return label(queries, read_judgments(public_data(f"citations/qrels/{split}.tsv")))
