"""A named input as a stream of bytes: a file, a gzipped file or standard input."""

import codecs
import errno
import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from ..errors import Error

Progress = Callable[[int], object]
"""A function that is called with each further number of bytes read."""

STANDARD_INPUT = "-"
# This bounds a line, an array's item or a text file, at twice what a document may take to store.
RECORD_BYTES = 256 << 20
BLANK_LINES = 1 << 21  # So many may follow each other, which is twice what a spreadsheet can save.
_BLANK = re.compile(r"[,;| \t\r\n\f\v]*")
_BUFFER_BYTES = 1 << 18
_SMALL_FILE_BYTES = 16 << 20


class BadInput(Error, ValueError):
    """A file that cannot be read as documents."""


class BadLine(Exception):
    """What is wrong at a line of the file being read."""

    def __init__(self, number: int, cause: str) -> None:
        self.number, self.cause = number, cause


def display_name(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path


def total_bytes(paths: Iterable[object]) -> int | None:
    """Gives what `Progress` will add up to, or None where a pipe or a table is among the inputs."""
    sizes = [os.path.getsize(str(path)) if is_file(path) else -1 for path in paths]
    return None if -1 in sizes else sum(sizes)


def is_file(source: object) -> bool:
    return isinstance(source, str) and source != STANDARD_INPUT and os.path.isfile(source)


class _Metered(io.RawIOBase):
    """Reports progress once a buffer, so that it costs nothing a line."""

    def __init__(self, file: io.FileIO, progress: Progress) -> None:
        self._file, self._progress = file, progress

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (size := self._file.readinto(buffer)) is None:  # A buffered reader would take "try again" for the end.
            raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
        self._progress(size)
        return size


@contextmanager
def open_stream(path: str, progress: Progress) -> Iterator[io.BufferedReader]:
    try:
        with ExitStack() as exits:
            file = exits.enter_context(io.FileIO(0, closefd=False) if path == STANDARD_INPUT else io.FileIO(path))
            raw: Any = _Metered(file, progress)
            if path.lower().endswith(".gz"):
                import gzip

                raw = exits.enter_context(gzip.GzipFile(fileobj=io.BufferedReader(raw, _BUFFER_BYTES)))
            yield io.BufferedReader(raw, _BUFFER_BYTES)  # gzip needs this too, since its own readline is slow.
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"cannot read {display_name(path)}: {getattr(error, 'strerror', None) or error}") from None


def read_small_text(path: str, advice: str) -> str:
    """Reads the whole of a file such as a list of words. `advice` ends the error for one that is too large."""
    with open_stream(path, lambda size: None) as stream:
        content = stream.read(_SMALL_FILE_BYTES + 1)
    if len(content) > _SMALL_FILE_BYTES:
        raise BadInput(f"{display_name(path)} has over {_SMALL_FILE_BYTES:,} bytes; {advice}")
    try:
        return content.decode(marked_encoding(content) or "utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{display_name(path)}, line {line}: this is not UTF-8; save the file as UTF-8") from None


def marked_encoding(start: bytes) -> str | None:
    """Gives the encoding that a file's byte-order mark declares, if that is not UTF-8."""
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):  # The first of these starts as UTF-16's does.
        return "utf-32"
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else None


def undecodable(error: UnicodeError, encoding: str | None, lines_before: int = 0) -> BadLine:
    if isinstance(error, UnicodeDecodeError):
        lines_before += error.object.count(b"\n", 0, error.start)
    advice = "name the file's encoding with --encoding, such as cp1252 or utf-16"
    return BadLine(lines_before + 1, f"this is not {(encoding or 'utf-8').upper()}; {advice}")


def too_many_blanks(number: int) -> BadLine:
    return BadLine(number, f"over {BLANK_LINES:,} lines in a row are blank; remove them")


def is_blank(line: str) -> bool:
    """Whether the line has nothing but white space and the separators of empty cells."""
    return _BLANK.match(line).end() == len(line)  # type: ignore[union-attr]


def text_lines(
    stream: io.BufferedReader, encoding: str | None, piece: int | None = None, longest: int = RECORD_BYTES
) -> Iterator[str]:
    """Yields lines with their endings, and no byte-order mark.

    With `piece`, a longer line comes in pieces of that length. Otherwise a line that reaches `longest` is refused.
    """
    encoding = encoding or marked_encoding(stream.peek())
    text, whole, blanks = io.TextIOWrapper(stream, encoding or "utf-8", newline=""), 0, 0
    try:
        for line in iter(partial(text.readline, piece or longest), ""):
            if len(line) >= longest:
                raise BadLine(whole + 1, f"the line has over {longest:,} characters; split it")
            blanks = blanks + 1 if is_blank(line) else 0
            if blanks > BLANK_LINES:
                raise too_many_blanks(whole + 1)
            yield line if whole else line.removeprefix("\ufeff")
            whole += line[-1] in "\r\n"
    except UnicodeError as error:
        raise undecodable(error, encoding, whole) from None
    finally:
        if not stream.closed:
            text.detach()  # Whoever opened the stream closes it.
