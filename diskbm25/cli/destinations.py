"""Files that a verb writes. None is left half written."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from .. import InvalidArgument


@contextmanager
def destination(name: str | None) -> Iterator[IO[bytes]]:
    """Opens a file for writing, or standard output for None. The file appears under its name only when it is whole."""
    if name is None:
        with new_file("-") as file:
            yield file
        return
    if os.path.exists(name) and not os.path.isfile(name):  # A pipe or a device must not be replaced by a file.
        with open(name, "wb") as file:
            yield file
        return
    target = os.path.realpath(name)
    if not os.path.isdir(folder := os.path.dirname(target)):
        raise InvalidArgument(f"cannot write {name}: its folder does not exist")
    # The name keeps its ending, since .gz asks for compression.
    unfinished = os.path.join(folder, f".partial-{os.getpid()}-{os.path.basename(name)}")
    with new_file(unfinished) as file:
        yield file
    os.replace(unfinished, target)


@contextmanager
def new_file(name: str) -> Iterator[IO[bytes]]:
    """Creates a file, gzipped if it ends in .gz. It is removed if the body raises, so no part passes for the whole."""
    import gzip

    if name == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        file: Any = gzip.open(name, "xb", compresslevel=6) if name.lower().endswith(".gz") else open(name, "xb")  # noqa: SIM115
    except FileExistsError:
        raise InvalidArgument(f"{name} exists; remove it, or choose another name") from None
    try:
        with file:
            yield file
    except BaseException:
        os.remove(name)
        raise
