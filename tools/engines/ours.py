"""diskbm25 through its public API. The timed call includes reading each query's ids and scores."""

import inspect
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from tools.corpus import Corpus
from tools.engines.base import K1, B, Engine, Queries, Ranking


def write_compact(path: Path, documents: Iterable[Mapping[str, Any]], **settings: Any) -> None:
    """Index the documents, merge them into one segment, and leave a compact copy at `path`."""
    from diskbm25 import Index

    with (
        tempfile.TemporaryDirectory(dir=path.parent) as scratch,
        Index.create(Path(scratch, "index"), fields=["text"], k1=K1, b=B, **settings) as index,
    ):
        index.add(documents)
        index.optimize()
        index.backup(path)


def without_positions() -> dict[str, Any]:
    """The settings that match peers with no positions. A paired run may import release 0.1.0, which needs none."""
    from diskbm25 import Index

    return {"positions": False} if "positions" in inspect.signature(Index.create).parameters else {}


class Ours(Engine):
    name = "diskbm25"

    def __init__(self, path: Path) -> None:
        from diskbm25 import Index

        self.index = Index.open(path, readonly=True)

    @staticmethod
    def build(corpus: Corpus, path: Path) -> None:
        from diskbm25 import Tokens

        lines = enumerate(corpus.token_lines())
        documents = ({"id": str(row), "text": Tokens(line.split())} for row, line in lines)
        write_compact(path, documents, language="english", store=False, **without_positions())

    def prepare(self, queries: Queries, k: int, threads: int = 1) -> Callable[[], Any]:
        from diskbm25 import Tokens

        batch = [Tokens(tokens) for tokens in queries]
        return lambda: [
            (hits.ids, hits.scores) for hits in self.index.search_many(batch, k=k, threads=threads, documents=False)
        ]

    def rankings(self, answers: Any) -> list[Ranking]:
        return [list(zip(map(int, ids), scores, strict=True)) for ids, scores in answers]
