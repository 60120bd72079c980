"""Stored values, cut to sizes that a model can afford to read."""

import json
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from .. import Settings
from ..frontend.helpers import for_json, value_at
from ..frontend.hits import field_text
from . import limits

Document = Mapping[str, Any]
Reply = dict[str, Any]
_Item = TypeVar("_Item")
PLACE = "path", "page", "line"


def as_json(value: object) -> str:
    return json.dumps(for_json(value), ensure_ascii=False, separators=(",", ":"))


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def shortened(value: object) -> object:
    """A long value becomes the start of its text."""
    text = value if isinstance(value, str) else as_json(value)
    return value if len(text) <= limits.VALUE else cut(text, limits.VALUE)


def fitting(items: Iterable[_Item], room: int) -> Iterator[_Item]:
    """The first item, and as many more as leave them all within `room` characters of JSON."""
    for number, item in enumerate(items):
        room -= len(as_json(item)) + 1
        if number and room < 0:
            return
        yield item


def searched_texts(settings: Settings, document: Document) -> dict[str, str]:
    """The searched fields that have any text, with the main one first: `text`, or else the longest."""
    texts = {name: field_text(value_at(document, name, settings.rules)) for name in settings.fields}
    ordered = sorted(texts.items(), key=lambda field: (field[0] != "text", -len(field[1])))
    return {name: text for name, text in ordered if text}


def place_of(document: Document, line: int | None) -> Reply:
    """What a model needs to cite a document. The path is left whole, since it may be passed to `get`."""
    path, page = document.get("path"), document.get("page")
    place = {
        "path": path if isinstance(path, str) and len(path) <= limits.PATH else None,
        "page": page if isinstance(page, int) else None,
        "line": line,
    }
    return {key: value for key, value in place.items() if value is not None}


def other_values(document: Document, shown: Container[str | None], room: int) -> Reply:
    """The stored values that are not shown already, each shortened, until there is no more room."""
    readable = (key for key, value in document.items() if value not in (None, "") and not isinstance(value, bytes))
    keys = sorted((key for key in readable if key != "id" and key not in shown), key=lambda key: key != "title")
    return dict(fitting(((cut(str(key), limits.VALUE), shortened(document[key])) for key in keys), room))
