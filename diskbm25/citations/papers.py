"""A paper as the models see it."""

from collections.abc import Iterable, Mapping
from typing import Any


def paper_text(document: Mapping[str, Any], fields: Iterable[str]) -> str:
    """Its searched fields in order, with a space between them."""
    values = (document.get(field) for field in fields)
    parts = (part for value in values for part in (value if isinstance(value, list | tuple) else [value]))
    return " ".join(str(part) for part in parts if part not in (None, "")).strip()
