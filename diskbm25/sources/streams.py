"""A named input as a stream of bytes: a file, a gzipped file or standard input."""

import io
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..errors import Error

Progress = Callable[[int], object]  # told of each further number of bytes read

STANDARD_INPUT = "-"
_BUFFER_BYTES = 1 << 18


class BadInput(Error, ValueError):
    """A file that cannot be read as documents."""


def display_name(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path


def total_bytes(paths: Iterable[str]) -> int | None:
    """What `Progress` will add up to, or None where a pipe is among the inputs."""
    sizes = [os.path.getsize(path) if path != STANDARD_INPUT and os.path.isfile(path) else -1 for path in paths]
    return None if -1 in sizes else sum(sizes)


class _Metered(io.RawIOBase):
    """Reports progress once a buffer, so that it costs nothing a line."""

    def __init__(self, file: io.FileIO, progress: Progress) -> None:
        self._file, self._progress = file, progress

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = os.readv(self._file.fileno(), [buffer])  # raises where FileIO would pass "try again" off as the end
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
            yield io.BufferedReader(raw, _BUFFER_BYTES)  # over gzip too, whose own readline is Python
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"cannot read {display_name(path)}: {getattr(error, 'strerror', None) or error}") from None
