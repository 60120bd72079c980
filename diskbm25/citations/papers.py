"""A paper as the models see it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .. import InvalidArgument, Reader


def paper_text(document: Mapping[str, Any], fields: Iterable[str]) -> str:
    """Its searched fields in order, with a space between them."""
    values = (document.get(field) for field in fields)
    parts = (part for value in values for part in (value if isinstance(value, list | tuple) else [value]))
    return " ".join(str(part) for part in parts if part not in (None, "")).strip()


def paper_texts(index: Reader) -> Iterator[tuple[str, str]]:
    """Each paper's id and text, streamed."""
    return ((str(paper["id"]), paper_text(paper, index.settings.fields)) for paper in index.documents())


def require_stored(index: Reader) -> None:
    if not index.settings.store:
        raise InvalidArgument(f"{index.path} does not store its papers, and this reads them; index without --no-store")
