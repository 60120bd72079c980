"""Hits as the API sends them."""

from collections.abc import Iterator

from .. import Hits, Snapshot
from ..frontend.hits import analysed, with_documents
from ..frontend.snippets import snippet
from . import limits, messages


def shown(snapshot: Snapshot, hits: Hits, query: str, page: messages.Page) -> Iterator[messages.Hit]:
    """The hits that the snapshot ranked, each made only when it is reached."""
    terms = analysed(snapshot, [query] if page.documents and page.width and hits else [])
    for hit in with_documents(snapshot, hits) if page.documents else hits:
        if hit.document is None or not page.width:
            yield messages.Hit(*hit, "", [])
        else:
            yield messages.Hit(*hit, *snippet(snapshot, hit.document, terms, page.width, reach=limits.SNIPPET_SOURCE))
