"""Builds an index's segments anew from its stored documents, under other settings."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..errors import InvalidArgument, InvalidDocument
from ..indexing.draft import Draft
from ..indexing.merging import require_known_streams
from ..indexing.pipeline import Pipeline
from ..indexing.tombstones import EditedSegment
from ..nesting import is_nested, places
from ..schema.cells import cell_reader
from ..schema.filters import ANY, accepts
from ..schema.schema import Schema
from ..schema.settings import Settings
from ..values import brief

Document = dict[str, Any]
Progress = Callable[[int], object]
_A_STEP = 1024  # documents


def require_stored(path: str, settings: Settings) -> None:
    if not settings.store:
        raise InvalidArgument(
            f"{path} was created with store=False, so it has no documents to reindex from; "
            "build a new index from the original files"
        )


def reindex(
    draft: Draft, schema: Schema, memory: float, retype: "Retyping | None" = None, progress: Progress | None = None
) -> None:
    """The old segments stay published, and readable, until the draft is."""
    old = draft.start_over(schema.settings)
    require_known_streams(segment.info for segment in old)
    pipeline = Pipeline(draft, schema, memory)
    documents = _stored(draft, old, progress)
    try:
        pipeline.add(documents if retype is None else map(retype, documents))
    except InvalidDocument as error:
        raise InvalidDocument(f"{error}. Nothing was changed: mend or delete it, and reindex again") from None
    pipeline.flush()


def _stored(draft: Draft, segments: Iterable[EditedSegment], progress: Progress | None) -> Iterator[Document]:
    """The live documents in order. The map may move whenever one is yielded, so the segment is asked for anew."""
    for segment in segments:
        for start in range(0, segment.info.documents, _A_STEP):
            draft.require_whole()
            numbers = segment.open().reader().live(start, start + _A_STEP)
            for number in numbers:
                documents = segment.open().documents
                assert documents is not None
                yield documents.get(number)
            if progress is not None:
                progress(len(numbers))
        segment.close()


class Retyping:
    """Reads the stored strings under each newly typed filter as a table's cells.

    The values are stored as they are read, so that the index equals one built from the table with that filter,
    and a document that it gives can be added again.
    """

    def __init__(self, old: Settings, new: Settings, decimal: str | None, date_format: str | None) -> None:
        if decimal not in (None, ".", ","):
            raise InvalidArgument(f'decimal must be "." or ",", not {brief(decimal)}')
        if not isinstance(date_format, str | None):
            raise InvalidArgument(f"date_format must be a pattern such as %d/%m/%Y, not {brief(date_format)}")
        self._has_pattern = date_format is not None
        self._readers = [
            (key, kind, cell_reader(kind, decimal, date_format, decimal_commas=True))
            for key, kind in new.filters.items()
            if kind is not ANY
            and (old.filters.get(key) is not kind or is_nested(key, old.rules) != is_nested(key, new.rules))
        ]

    def __call__(self, document: Document) -> Document:
        for key, kind, read in self._readers:
            for holder, inner in places(document, key):
                try:
                    holder[inner] = self._retyped(holder[inner], kind, read)
                except ValueError as error:
                    raise InvalidDocument(f"document {brief(document['id'])}: filter {key!r}: {error}") from None
        return document

    def _retyped(self, value: Any, kind: type, read: Callable[[str], Any]) -> Any:
        if kind is not str and type(value) is list:
            return [self._retyped(item, kind, read) for item in value]
        if not isinstance(value, str) or (kind is not str and not self._has_pattern and accepts(kind, value)):
            return value
        try:
            typed = read(value)
        except ValueError as error:
            raise ValueError(f"{brief(value)} {error}") from None
        return value if kind is str and not isinstance(typed, list) else typed
