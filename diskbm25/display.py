"""What the front ends share in showing hits."""

from collections.abc import Iterator, Sequence

from .analysis import Tokens, field_texts
from .reader import Reader, Snapshot
from .search.hits import Hit, Hits


def with_documents(snapshot: Snapshot, hits: Hits) -> Iterator[Hit]:
    """Fetches each document only when its hit is reached, so that memory does not grow with their number."""
    for id, score, _ in hits:
        yield Hit(id, score, snapshot.get(id) if snapshot.settings.store else None)


def distinct_terms(reader: Reader, text: str | Sequence[str]) -> Tokens:
    """A query that costs little each time that it is used, however long its text."""
    return Tokens(dict.fromkeys(reader.analyze(text)))


def field_text(value: object, separator: str = ", ") -> str:
    """A searched field's value as the text that was indexed, even if it is a number, a date or a list."""
    return separator.join(filter(None, field_texts(value)))
