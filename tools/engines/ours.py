"""diskbm25 through its public API, with positions. The timed call includes reading each query's ids and scores."""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from tools.corpus import Corpus
from tools.engines.base import COUNT, K1, KINDS, B, Engine, Queries, Ranking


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


class Ours(Engine):
    name = "diskbm25"
    label = "diskbm25-tokens"
    kinds = KINDS
    can_count = True

    def __init__(self, path: Path) -> None:
        from diskbm25 import Index

        self.index = Index.open(path, readonly=True)

    @staticmethod
    def build(corpus: Corpus, path: Path) -> None:
        from diskbm25 import Tokens

        lines = enumerate(corpus.token_lines())
        documents = ({"id": str(row), "text": Tokens(line.split())} for row, line in lines)
        write_compact(path, documents, language="english", store=False)

    def prepare(self, queries: Queries, k: int, kind: str = "any", threads: int = 1) -> Callable[[], Any]:
        from diskbm25 import Tokens

        batch: list[Any] = [Tokens(tokens) for tokens in queries]
        options: dict[str, Any] = {"match": "all"} if kind == "all" else {}
        if kind == "phrase":
            from diskbm25.query import Phrase

            batch = list(map(Phrase, batch))
        if k == COUNT:
            return lambda: [self.index.count(query, **options) for query in batch]
        search = partial(self.index.search_many, batch, k=k, threads=threads, documents=False, **options)
        return lambda: [(hits.ids, hits.scores) for hits in search()]

    def rankings(self, answers: Any) -> list[Ranking]:
        return [list(zip(map(int, ids), scores, strict=True)) for ids, scores in answers]
