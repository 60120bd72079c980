"""A draft's file as text that encodes to the same bytes again."""

import codecs
import os
from typing import NamedTuple

from ... import InvalidArgument

MOST_BYTES = 16 << 20

_MARKS = {  # UTF-32's little-endian mark starts as UTF-16's does, so it comes first.
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_FORMATS = {
    **dict.fromkeys((".tex", ".ltx", ".latex"), "latex"),
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd"), "markdown"),
    ".txt": "text",
}


class Decoded(NamedTuple):
    text: str  # It keeps its byte-order mark and its line endings.
    encoding: str


def format_of(path: str) -> str | None:
    return _FORMATS.get(os.path.splitext(path)[1].lower())


def read_file(path: str, encoding: str | None) -> Decoded:
    try:
        with open(path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InvalidArgument(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MOST_BYTES:
        raise InvalidArgument(f"{path} has over {MOST_BYTES:,} bytes; split it")
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), encoding)
    if encoding is None:
        found = _decoded(data, "utf-8") or _decoded(data, _guess(data)) or _decoded(data, "latin-1")
    elif (found := _decoded(data, _unmarked(encoding))) is None:
        raise InvalidArgument(f"{path} is not {encoding.upper()}; name its encoding with --encoding, such as cp1252")
    if found is None or "\0" in found.text or found.text.startswith(("%PDF-", "{\\rtf")):
        advice = "save it as LaTeX, Markdown or plain text, or give --encoding if it is one of those"
        raise InvalidArgument(f"{path} is not text; {advice}")
    return found


def _unmarked(encoding: str) -> str:
    """The codec that adds no byte-order mark."""
    try:
        name = codecs.lookup(encoding).name
    except LookupError:
        raise InvalidArgument(f"there is no encoding called {encoding!r:.80}; try utf-8 or cp1252") from None
    return {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}.get(name, name)


def _decoded(data: bytes, encoding: str) -> Decoded | None:
    try:
        text = data.decode(encoding)
        return Decoded(text, encoding) if text.encode(encoding) == data else None
    except (UnicodeError, LookupError):
        return None


def _guess(data: bytes) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    return chardet.detect(data, encoding_era=era, prefer_superset=True)["encoding"] or "latin-1"
