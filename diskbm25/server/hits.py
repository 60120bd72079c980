"""Hits and documents as the API sends them."""

from collections.abc import Iterator

from msgspec import UNSET

from .. import Hit, Hits, Settings
from ..frontend.excerpts import Excerpt, best_excerpt, texts_of, whole_excerpt
from ..frontend.hits import presentable, with_documents, without_line_map
from ..frontend.snippets import Highlighter, highlighter, snippet
from ..query import Reading, Request
from ..sources import line_of
from . import limits, messages
from .shards import Commit, ShardSnapshots


def shown(
    commit: Commit, hits: Hits, query: messages.Query, options: Request, page: messages.Page
) -> Iterator[messages.Hit]:
    """The hits that the commit ranked, each made only when it is reached."""
    settings = commit.settings
    if not (hits and page.documents and page.width and settings.store):
        for hit in with_documents(commit, hits) if page.documents else hits:
            yield messages.Hit(*presentable(hit), "", [])
        return
    mark, names = _highlighter(commit, query, options, page.width), _searched(settings, options)
    for hit in with_documents(commit, hits):
        if page.excerpts:
            yield _in_excerpts(settings, hit, names, mark)
        else:
            found = snippet(settings, hit.document or {}, mark, names=names, reach=limits.SNIPPET_SOURCE)
            yield messages.Hit(*presentable(hit), *found)


def marked(commit: Commit, document: messages.Document, query: messages.Query, options: Request) -> messages.Marked:
    """A document with every match in its searched fields."""
    mark = _highlighter(commit, query, options, 1)
    excerpts = {
        name: _located(document, name, whole_excerpt(text, mark, limits.EXCERPT_SOURCE, limits.MARKS))
        for name, text in texts_of(commit.settings, document, _searched(commit.settings, options))
    }
    return messages.Marked(_without(document, excerpts), excerpts)


def _in_excerpts(settings: Settings, hit: Hit, names: list[str], mark: Highlighter) -> messages.Hit:
    document = hit.document or {}
    excerpts = {
        name: _located(document, name, best_excerpt(text, mark, limits.EXCERPT_SOURCE))
        for name, text in texts_of(settings, document, names)
    }
    return messages.Hit(hit.id, hit.score, _without(document, excerpts), "", [], excerpts)


def _without(document: messages.Document, excerpts: dict[str, messages.Excerpt]) -> messages.Document:
    """Drops the fields that have excerpts, since they may be long."""
    return {key: value for key, value in without_line_map(document).items() if key not in excerpts}


def _located(document: messages.Document, name: str, excerpt: Excerpt) -> messages.Excerpt:
    if name != "text" or line_of(document, 0) is None:
        return messages.Excerpt(*excerpt, lines=UNSET)
    starts = [excerpt.start + start for start, _ in excerpt.highlights[: limits.LOCATED]]
    return messages.Excerpt(*excerpt, [line_of(document, start) for start in starts])


def _searched(settings: Settings, options: Request) -> list[str]:
    return [name for name in settings.fields if options.fields is None or options.fields.get(name)]


def _highlighter(commit: Commit, query: messages.Query, options: Request, width: int) -> Highlighter:
    reading = options.options(Reading)
    if isinstance(commit, ShardSnapshots):  # The statistics hold the corrections and completions of all the shards.
        return highlighter(commit.shards[0], query, width, statistics=commit.statistics(query, **reading), **reading)
    return highlighter(commit, query, width, **reading)
