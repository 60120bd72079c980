"""Hands queries to the kernel, on working memory that is kept from one search to the next."""

from .. import tuning
from ..kernel.ranking.maxscore import Searcher
from ..kernel.ranking.query import Query as KernelQuery

_idle: list[Searcher] = []  # There are as many as searches have ever run at once.
_IDLE_BYTES = 2 << 20  # A searcher that an unusual query has grown past this is not kept.


def run(batch: list[KernelQuery]) -> None:
    try:
        searcher = _idle.pop()
    except IndexError:
        searcher = Searcher()
    searcher.run(batch, tuning.window_documents)
    if searcher.memory <= _IDLE_BYTES:
        _idle.append(searcher)
