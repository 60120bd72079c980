"""The documents and text of hits, fetched one at a time."""

from collections.abc import Iterator
from typing import Any, Protocol

from ..analysis import Tokens, field_texts
from ..reader import Reader
from ..schema.settings import Settings
from ..search.hits import Hit, Hits

_SHORT_QUERY = 100_000  # Terms of this many characters in all are well within the library's limit.


class Stored(Protocol):
    """One commit's documents: a snapshot of an index, or of each of several shards."""

    @property
    def settings(self) -> Settings: ...

    def get(self, id: str) -> dict[str, Any] | None: ...


def with_documents(snapshot: Stored, hits: Hits) -> Iterator[Hit]:
    """Fetches each document only when its hit is reached, so that memory does not grow with their number."""
    for id, score, _ in hits:
        yield Hit(id, score, snapshot.get(id) if snapshot.settings.store else None)


def without_line_map(document: dict[str, Any]) -> dict[str, Any]:
    """A file's `line_map` is compressed, so it says nothing to whoever reads a hit. A user's own key is not bytes."""
    if not isinstance(document.get("line_map"), bytes):
        return document
    return {key: value for key, value in document.items() if key != "line_map"}


def presentable(hit: Hit) -> Hit:
    return hit._replace(document=without_line_map(hit.document)) if hit.document else hit


def analysed(reader: Reader, texts: list[str]) -> list[str]:
    """A query for the texts' distinct terms, which costs little each time that it is used, however long they are."""
    terms = Tokens(dict.fromkeys(reader.analyze(texts)))
    # Folding can lengthen a word, and so take it past the limit on a query's size that its text is within.
    return terms if sum(map(len, terms)) <= max(_SHORT_QUERY, sum(map(len, texts))) else texts


def field_text(value: object, separator: str = ", ") -> str:
    """A searched field's value as the text that was indexed, even if it is a number, a date or a list."""
    return separator.join(filter(None, field_texts(value)))
