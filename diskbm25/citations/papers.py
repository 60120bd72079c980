"""A paper as the models see it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .. import InvalidArgument, Reader
from ..frontend.helpers import values_at


def paper_text(document: Mapping[str, Any], fields: Iterable[str]) -> str:
    """Joins the paper's searched fields in order, with a space between them."""
    values = (value for field in fields for value in values_at(document, field))
    parts = (part for value in values for part in (value if isinstance(value, list | tuple) else [value]))
    return " ".join(str(part) for part in parts if part not in (None, "")).strip()


def paper_texts(snapshot: Reader) -> Iterator[tuple[str, str]]:
    """Streams each paper's id and text. The id is spelt as hits spell it, which a stored one such as 7.0 is not."""
    texts = (paper_text(paper, snapshot.settings.fields) for paper in snapshot.documents())
    return zip(snapshot.ids(), texts, strict=True)


def require_stored(index: Reader) -> None:
    if not index.settings.store:
        raise InvalidArgument(f"{index.path} does not store its papers, and this reads them; index without --no-store")
