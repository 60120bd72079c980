"""Files that a verb writes, in place of any that are there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from .. import InvalidArgument
from .output import new_file


@contextmanager
def destination(name: str | None) -> Iterator[IO[bytes]]:
    """A file appears only when it is whole."""
    if name is None:
        with new_file("-") as file:
            yield file
        return
    if os.path.exists(name) and not os.path.isfile(name):  # a pipe or a device, which must stay one
        with open(name, "wb") as file:
            yield file
        return
    target = os.path.realpath(name)
    if not os.path.isdir(folder := os.path.dirname(target)):
        raise InvalidArgument(f"cannot write {name}: its folder does not exist")
    unfinished = os.path.join(folder, f".partial-{os.getpid()}-{os.path.basename(name)}")  # it may end in .gz
    with new_file(unfinished) as file:
        yield file
    os.replace(unfinished, target)
