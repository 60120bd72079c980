"""A text, Markdown or HTML file as one document, or as passages."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import groupby
from typing import Any

from ...schema.filters import ANY
from ...textfiles.streams import RECORD_BYTES, BadLine, marked_encoding, undecodable
from ..options import Options, Record

HTML = ".html", ".htm", ".xhtml"
MARKDOWN = ".md", ".markdown", ".mdx"
FIELDS = "title", "name", "text"
FILTERS: Mapping[str, Any] = {"path": str, "ext": str, "folder": str, "modified": datetime, "page": int, "*": ANY}

_HEAD_BYTES = 8192
_TITLE_CHARACTERS = 1000  # Every passage repeats the title, so a longer one could take quadratic space.
_BINARY = re.compile("[\x00-\x06\x0e-\x19]|\\A%PDF-")
_MARKDOWN_TITLE = re.compile(r"(?:---\n(?:.*\n){0,50}?title:|(?:---\n(?:.*\n){0,50}?---\n)?\s*# )(.*)")
_HEADING = re.compile(r"#{1,6} ")

_Line = tuple[int, str]


def read_page(path: str, name: str, options: Options) -> list[Record] | None:
    """Gives a file's documents, or None if the file is binary."""
    text = _read_text(path, options.encoding)
    if text is None:
        return None
    stem, suffix = os.path.splitext(os.path.basename(name))
    title, is_markdown = "", suffix.lower() in MARKDOWN
    lines: Iterable[_Line]
    if suffix.lower() in HTML:
        from .markup import read_html

        title, lines = read_html(text)
        text = "\n".join(line for _, line in lines).strip()
    else:
        lines = enumerate(text.split("\n"), 1) if options.passages else ()
        if is_markdown and (found := _MARKDOWN_TITLE.match(text)):
            title = found[1].strip(" \"'")
    title = title or stem
    if not options.passages:
        return [{"id": name, "title": title, "text": text, "path": name, "line": 1}]
    title = title[:_TITLE_CHARACTERS]
    return [
        {"id": passage_id(name, number), "title": title, "text": passage, "path": name, "line": line}
        for number, (line, passage) in enumerate(_passages(lines, options.passages, is_markdown), 1)
    ]


def passage_id(name: str, number: int) -> str:
    return f"{name}#{number}"


def _read_text(path: str, encoding: str | None) -> str | None:
    with open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
        marked = marked_encoding(head)  # Such text is full of NULs, and is not binary.
        encoding = marked or encoding
        if not marked and _BINARY.search(head.decode(encoding or "utf-8", "replace")):
            return None
        if os.fstat(file.fileno()).st_size > RECORD_BYTES:
            raise BadLine(1, f"the file has over {RECORD_BYTES:,} bytes; split it, or leave it out with --exclude")
        try:
            text = (head + file.read()).decode(encoding or "utf-8")
        except UnicodeError as error:
            raise undecodable(error, encoding) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _passages(lines: Iterable[_Line], most: int, is_markdown: bool) -> Iterator[_Line]:
    """Joins whole paragraphs while they fit in `most` words. A Markdown heading stays with what follows it."""
    parts: list[str] = []
    start = size = 0
    after_heading = False
    for number, text in _paragraphs(lines, most):
        words, is_heading = len(text.split()), is_markdown and bool(_HEADING.match(text))
        if parts and (size + words > most or (is_heading and not after_heading)):
            yield start, "\n\n".join(parts)
            parts, size = [], 0
        start = start if parts else number
        parts.append(text)
        size, after_heading = size + words, is_heading and "\n" not in text
    if parts:
        yield start, "\n\n".join(parts)


def _paragraphs(lines: Iterable[_Line], most: int) -> Iterator[_Line]:
    """Yields the paragraphs. One of over `most` words is cut between lines, and such a line between words."""
    for filled, paragraph in groupby(lines, key=lambda line: bool(line[1].strip())):
        parts: list[str] = []
        start = size = 0
        for number, line in paragraph if filled else ():
            words = line.split()
            for at in range(0, len(words), most):
                run = words[at : at + most]
                if size + len(run) > most:
                    yield start, "\n".join(parts)
                    parts, size = [], 0
                start, size = start if parts else number, size + len(run)
                parts.append(line if len(words) <= most else " ".join(run))
        if parts:
            yield start, "\n".join(parts)
