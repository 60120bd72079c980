"""Bytes on disk for one segment of the prose corpus's common tokens, with ids and no documents."""

from pathlib import Path

from tools.corpus import Corpus
from tools.engines import Ours, Tantivy
from tools.performance.results import Report, Result
from tools.workspace import megabytes


def measure(work: Path) -> Report:
    ours, theirs = (megabytes(engine.index_path(Corpus(work))) for engine in (Ours, Tantivy))
    return Report([Result("Size of a compact copy, prose", "MB", ours, "tantivy", theirs)])
