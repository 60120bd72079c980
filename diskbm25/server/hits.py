"""Hits as the API sends them."""

from collections.abc import Iterator

from .. import Hits
from ..frontend.hits import with_documents
from ..frontend.snippets import Highlighter, highlighter, snippet
from ..query import Reading, Request
from . import limits, messages
from .shards import Commit, ShardSnapshots


def shown(
    commit: Commit, hits: Hits, query: messages.Query, options: Request, page: messages.Page
) -> Iterator[messages.Hit]:
    """The hits that the commit ranked, each made only when it is reached."""
    settings, weights = commit.settings, options.fields
    if not (hits and page.documents and page.width and settings.store):
        yield from (messages.Hit(*hit, "", []) for hit in (with_documents(commit, hits) if page.documents else hits))
        return
    mark = _highlighter(commit, query, options, page.width)
    names = [name for name in settings.fields if weights is None or weights.get(name)]
    for hit in with_documents(commit, hits):
        yield messages.Hit(*hit, *snippet(settings, hit.document or {}, mark, names=names, reach=limits.SNIPPET_SOURCE))


def _highlighter(commit: Commit, query: messages.Query, options: Request, width: int) -> Highlighter:
    reading = options.options(Reading)
    if isinstance(commit, ShardSnapshots):  # The statistics hold the corrections and completions of all the shards.
        return highlighter(commit.shards[0], query, width, statistics=commit.statistics(query, **reading), **reading)
    return highlighter(commit, query, width, **reading)
