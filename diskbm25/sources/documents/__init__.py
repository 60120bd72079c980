"""Readers of what other programs save: PDF, office files, books, notebooks and mail.

Each module has `read(path)`, and is imported only when a file of its kind is met, since most need an extra.
"""

from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module

from ...extras import needs
from ..readers.content import Content

_KINDS = {
    "pdf": [".pdf"],
}
_KIND_OF = {suffix: kind for kind, suffixes in _KINDS.items() for suffix in suffixes}


def reader_for(suffix: str) -> Callable[[str], Iterable[Content]] | None:
    """The function that reads a path with this lower-case suffix, such as ".pdf", or None if there is none.

    It raises `MissingExtra` if its library is not installed, and `Unreadable` for a file that is damaged or locked, or
    that has no text.
    """
    return partial(_read, _KIND_OF[suffix]) if suffix in _KIND_OF else None


def _read(kind: str, path: str) -> Iterable[Content]:
    with needs("documents"):
        module = import_module(f".{kind}", __name__)
    contents: Iterable[Content] = module.read(path)
    return contents
