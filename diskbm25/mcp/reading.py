"""The tool `get`, which reads a document in parts, and a file that was split one document after another."""

import sys
from bisect import bisect_left
from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any

from .. import DocumentNotFound, InvalidArgument
from ..frontend.helpers import value_at
from ..sources import line_of
from . import limits
from .replies import Document, Reply, as_json, other_values, place_of, searched_texts
from .searching import Searchable


def get(reader: Searchable, arguments: Mapping[str, Any], notes: list[str]) -> Reply:
    if not reader.settings.store:
        raise InvalidArgument(
            "this index stores no text, so there is nothing to read; only its ids can be searched for"
        )
    line, start = arguments.get("line"), arguments["start"]
    if line and (start or arguments.get("field", "text") != "text"):
        raise InvalidArgument('"line" says where to start in the main text, so leave out "start" and "field"')
    id, document = _find(reader, str(arguments["id"]), arguments.get("page"), line)
    main = next(iter(texts := searched_texts(reader.settings, document)), "text")
    field = "text" if line else arguments.get("field", main)
    text = texts[field] if field in texts else _other_text(reader, document, field) if "field" in arguments else ""
    start = _start_of_line(document, text, line) if line else start
    if start > len(text):
        raise InvalidArgument(f"start is past the end of the text, which has {len(text):,} characters")
    end = _end_of_part(text, start, arguments["length"])

    place = place_of(document, line_of(document, start) if field == "text" else None)
    reply = {"id": id, **place, "values": other_values(document, {*place, field}, limits.DOCUMENT_VALUES)}
    reply |= {"field": field, "characters": len(text), "start": start, "text": text[start:end]}
    if end < len(text):
        reply["next"] = {"id": id, "field": field, "start": end}
    number = _part_number(id, document)
    for name, step in ("next", 1), ("previous", -1):
        if field == main and number and (other := _part_id(reader, document["path"], number + step)):
            reply.setdefault(name, {"id": other})
    return reply


def _find(reader: Searchable, id: str, page: int | None, line: int | None) -> tuple[str, Document]:
    """The document with this id or, if its file was split, the one that has the page or the line."""
    id = id if id in reader else _part_id(reader, id, 1) or id
    document = _stored(reader, id)
    if page is None and line is None:
        return id, document
    parts = [id]
    if _part_number(id, document):
        parts = list(takewhile(bool, (_part_id(reader, document["path"], n) for n in count(1)))) or parts

    key, wanted = (_last_line, line or 0) if page is None else (_page, page)
    id = parts[bisect_left(parts, wanted, hi=len(parts) - 1, key=lambda id: key(_stored(reader, id)))]
    document = _stored(reader, id)
    if page is not None and (nearest := _page(document)) != page:
        advice = f"try page {nearest}" if nearest else 'it has no pages, so leave out "page"'
        raise InvalidArgument(f"this file has no text on page {page}; {advice}")
    return id, document


def _last_line(document: Document) -> int:
    return line_of(document, sys.maxsize) or 0


def _page(document: Document) -> int:
    return page if isinstance(page := document.get("page"), int) else 0


def _stored(reader: Searchable, id: str) -> Document:
    if (document := reader.get(id)) is None:
        raise DocumentNotFound(f"no document has the id {id!r:.200}; its file may have changed, so search again")
    return document


def _part_id(reader: Searchable, path: str, number: int) -> str:
    """The id of a file's passage or page, or "" if it has no such part. A mailbox's first part has the bare path."""
    ids = [f"{path}#{number}", path] if number == 1 else [f"{path}#{number}"]
    return next((id for id in ids if id in reader), "")


def _part_number(id: str, document: Document) -> int | None:
    """Which of its file's parts a document is, or None if it is not from a file."""
    if id == document.get("path"):
        return 1
    path, _, number = id.rpartition("#")
    return int(number) if number.isdecimal() and path == document.get("path") else None


def _other_text(reader: Searchable, document: Document, field: str) -> str:
    value = value_at(document, field, reader.settings.rules)
    if value is None:
        raise InvalidArgument(f"this document has nothing under {field!r:.80}; it has {', '.join(map(str, document))}")
    return value if isinstance(value, str) else as_json(value)


def _start_of_line(document: Document, text: str, line: int) -> int:
    """Where the line's text starts. A line that has none, such as one of markup, stands for the next that has."""
    if line_of(document, 0) is None:
        raise InvalidArgument('this document has no numbered lines; use "page" or "start" in place of "line"')
    start = bisect_left(range(len(text)), line, key=lambda offset: line_of(document, offset) or 0)
    return start if start < len(text) else text.rfind("\n", 0, -1) + 1


def _end_of_part(text: str, start: int, length: int) -> int:
    """A part ends with a whole line, or else with a whole word, unless that would halve it."""
    while len(as_json(text[start : start + length])) > limits.REPLY - 2 * limits.DOCUMENT_VALUES:
        length = length * 3 // 4  # JSON's escapes can make a text six times as long.
    end = start + length
    if end >= len(text):
        return len(text)
    breaks = (text.rfind(space, start + length // 2, end) + 1 for space in "\n ")
    return next(filter(None, breaks), end)
