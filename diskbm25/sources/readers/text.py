"""A file's bytes as text."""

import os
import re

from ...textfiles.streams import RECORD_BYTES, BadLine, marked_encoding, undecodable

_HEAD_BYTES = 8192
_CONTROL = re.compile("[\x00-\x06\x0e-\x19]")  # Bells, backspaces and escapes are left out, since logs have them.
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")  # A terminal's colour code would become part of the word after it.
# The head of a text may have this many stray controls, and this share of characters that are those or undecodable.
_STRAYS, _NOISE = 8, 0.02


def decode(data: bytes) -> str:
    """Decodes text whose encoding nobody has named. An HTML page's own declaration counts."""
    import chardet

    found = chardet.detect(
        data,
        # Short notes would be taken for the code pages of DOS and the old Macintosh, if those were allowed.
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        exclude_encodings=["hz", "utf-7"],  # Ordinary ASCII can pass for these.
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )
    return _tidy(data.decode(found["encoding"] or "utf-8", "replace"))


def is_text(path: str, encoding: str | None) -> bool:
    """Whether a file starts as text does."""
    with open(path, "rb") as file:
        return _is_text(file.read(_HEAD_BYTES), encoding)


def read_text(path: str, encoding: str | None) -> str | None:
    """Gives a file's text, or None if it is binary. Raises `BadLine` if it is too long or not in `encoding`."""
    with open(path, "rb") as file:
        if not _is_text(head := file.read(_HEAD_BYTES), encoding):
            return None
        if os.fstat(file.fileno()).st_size > RECORD_BYTES:
            raise BadLine(1, f"the file has over {RECORD_BYTES:,} bytes; split it, or leave it out with --exclude")
        data = head + file.read()
    if encoding is None:
        return decode(data)
    encoding = marked_encoding(head) or encoding
    try:
        return _tidy(data.decode(encoding))
    except UnicodeError as error:
        raise undecodable(error, encoding) from None


def _is_text(head: bytes, encoding: str | None) -> bool:
    if head.startswith(b"%PDF-"):
        return False
    if marked_encoding(head) or not _CONTROL.search(head.decode("latin-1")):
        return True
    text = decode(head) if encoding is None else head.decode(encoding, "replace")
    controls = len(_CONTROL.findall(text))
    noise = controls + text.count("\ufffd")
    return not controls or (controls <= _STRAYS and noise <= max(1, _NOISE * len(text)))


def _tidy(text: str) -> str:
    return _COLOUR.sub("", text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
