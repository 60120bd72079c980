"""The query logs, each read from its start.

`web` (search-benchmark-game) and `questions` (MS MARCO dev) are in $DISKBM25_DATA/queries;
`paragraphs` is written with the prose corpus.
"""

from tools.corpus import Corpus
from tools.tokens import tokenize
from tools.workspace import public_data

LOGS = ("web", "questions", "paragraphs")


def query_texts(corpus: Corpus, log: str, count: int | None = None) -> list[str]:
    """The first `count` queries that have a token; not every engine accepts an empty one."""
    path = corpus.paragraphs() if log == "paragraphs" else public_data(f"queries/{log}.txt")
    return [line for line in path.read_text(encoding="utf-8").splitlines() if tokenize(line)][:count]


def query_tokens(corpus: Corpus, log: str, count: int | None = None) -> list[list[str]]:
    return [tokenize(text) for text in query_texts(corpus, log, count)]
