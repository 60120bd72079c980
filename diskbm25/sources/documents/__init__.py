"""Readers of what other programs save: PDF, office files, books, notebooks and mail.

Each kind's module has `read(path)`, and is imported only when such a file is met, since some need an extra.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module

from ...extras import needs
from ..readers.content import Content, Unreadable

_KINDS = {
    "pdf": [".pdf"],
    "word": [".docx", ".docm", ".dotx", ".dotm"],
    "slides": [".pptx", ".pptm", ".ppsx", ".potx"],
    "sheets": [".xlsx", ".xlsm", ".xlsb", ".xltx", ".xls", ".ods", ".ots"],
    "opendocument": [".odt", ".ott", ".odp", ".otp", ".odg"],
    "epub": [".epub"],
    "notebooks": [".ipynb"],
    "mail": [".eml"],
    "mailboxes": [".mbox"],
}
_KIND_OF = {suffix: kind for kind, suffixes in _KINDS.items() for suffix in suffixes}


def reader_for(suffix: str) -> Callable[[str], Iterable[Content]] | None:
    """The function that reads a path with this lower-case suffix, such as ".pdf", or None if there is none.

    That function raises `MissingExtra` if its library is not installed. Iterating over its result raises `Unreadable`
    if the file is damaged or locked, or has no text. Parts with no text, such as blank pages, are left out.
    """
    return partial(_read, _KIND_OF[suffix]) if suffix in _KIND_OF else None


def _read(kind: str, path: str) -> Iterator[Content]:
    with needs("documents"):
        module = import_module(f".{kind}", __name__)
    return _with_text(module.read(path))


def _with_text(contents: Iterable[Content]) -> Iterator[Content]:
    is_empty = True
    for content in contents:
        if any(line.text.strip() for line in content.lines):
            is_empty = False
            yield content
    if is_empty:
        raise Unreadable("it has no text")
