"""A person's file as documents: one for the whole of it or for each of its parts, or one for each passage."""

import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from typing import Any

from ...errors import MissingExtra
from ...schema.filters import ANY
from ..documents import reader_for
from ..options import Options, Record
from .content import Content, Line, Unreadable
from .keys import fit_keys
from .lines import map_lines
from .markup import read_html
from .text import is_text, read_text

HTML = ".html", ".htm", ".xhtml"
MARKDOWN = ".md", ".markdown", ".mdx"
# A new index of a folder searches these fields and has these filters. The star is for front matter's keys.
FIELDS = "title", "name", "text"
FILTERS: Mapping[str, Any] = {"path": str, "ext": str, "folder": str, "modified": datetime, "page": int, "*": ANY}

_OWN_KEYS = {"id", "title", "text", "path", "line", "line_map", "name", "ext", "folder", "modified"}
_TITLE_CHARACTERS = 1000  # Every passage repeats the title, so a longer one could take quadratic space.
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_FURTHEST = 6e10  # A damaged file's time can be more seconds than this from 1970, and beyond Python's years.


def read_page(path: str, name: str, options: Options) -> list[Record] | None:
    """Gives the documents of the file at `path`, whose ids start with `name`, or None if it is of no kind that is read.

    Raises:
        MissingExtra: The file is not text, and its reader is not installed.
        Unreadable: The file is not text, and is damaged or locked.
        BadLine: The file is text that is too long, or not in the encoding that was named.
    """
    folder, base = os.path.split(name)
    stem, suffix = os.path.splitext(base)
    modified = _EPOCH + timedelta(seconds=max(-_FURTHEST, min(os.stat(path).st_mtime, _FURTHEST)))
    contents, is_textual = _read(path, suffix.lower(), options)
    if contents is None:
        return None
    about = {"name": base, "ext": suffix[1:].lower(), "folder": folder, "modified": modified}
    about = fit_keys(about, options)
    parts = list(_parts(contents, options))
    documents = []
    for number, (title, lines, keys) in enumerate(parts, 1):
        is_whole = not options.passages and (len(parts) == 1 or (is_textual and number == 1))
        document = {
            "id": name if is_whole else passage_id(name, number),
            "title": title[:_TITLE_CHARACTERS] or stem,
            "text": "\n".join(line.text for line in lines),
            "path": name,
        }
        documents.append({**document, **_place(lines, is_textual, is_whole), **about, **keys})
    return documents


def passage_id(name: str, number: int) -> str:
    return f"{name}#{number}"


def _read(path: str, suffix: str, options: Options) -> tuple[list[Content] | None, bool]:
    """Gives a file's contents, and whether it is text. Text that its own reader cannot take is read as it stands."""
    if reader := reader_for(suffix):
        if not is_text(path, options.encoding):
            return list(reader(path)), False
        try:
            if contents := list(reader(path)):
                return contents, True
        except (MissingExtra, Unreadable):
            pass
    text = read_text(path, options.encoding)
    if text is None:
        return None, False
    if suffix in MARKDOWN:
        from .markdown import read_markdown

        content = read_markdown(text, with_headings=bool(options.passages))
        return [content._replace(keys={key: value for key, value in content.keys.items() if key != "page"})], True
    return [read_html(text) if suffix in HTML else Content("", [Line(text, 1)])], True


def _parts(contents: Sequence[Content], options: Options) -> Iterator[Content]:
    """Yields what each document holds. A file with no words still gives one, so that its name finds it."""
    for title, lines, given in contents:
        keys = fit_keys({key: value for key, value in given.items() if key not in _OWN_KEYS}, options)
        if options.passages:
            from .passages import cut_passages

            for passage in list(cut_passages(lines, options.passages)) or [[]]:
                yield Content(title, passage, keys)
        else:
            yield Content(title, lines, keys)


def _place(lines: Sequence[Line], is_textual: bool, is_whole: bool) -> Record:
    """Gives the keys that `line_of` reads. A text file always has a line, and the whole of one starts at line 1."""
    first = 1 if is_whole else next((line.number for line in lines if line.number), 1)
    line_map = map_lines(lines, first)
    if not is_textual and not any(line.number for line in lines):
        return {"line": None}
    return {"line": first} if line_map is None else {"line": first, "line_map": line_map}
