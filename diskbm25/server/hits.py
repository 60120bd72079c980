"""Hits as the API sends them."""

from collections.abc import Iterator

from .. import Hits, Snapshot
from ..frontend.hits import with_documents
from ..frontend.snippets import highlighter, snippet
from . import limits, messages


def shown(snapshot: Snapshot, hits: Hits, query: str, page: messages.Page) -> Iterator[messages.Hit]:
    """The hits that the snapshot ranked, each made only when it is reached."""
    mark = highlighter(snapshot, query if page.documents and page.width and hits else "", page.width)
    for hit in with_documents(snapshot, hits) if page.documents else hits:
        if hit.document is None or not page.width:
            yield messages.Hit(*hit, "", [])
        else:
            yield messages.Hit(*hit, *snippet(snapshot.settings, hit.document, mark, reach=limits.SNIPPET_SOURCE))
