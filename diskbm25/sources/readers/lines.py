"""Which line of a file each line of a document's text came from.

Most texts follow their file line for line, from the document's `line`. The others have a `line_map`: for each line of
the text, how far the file's line has moved on, in compressed JSON. It is bytes so that no filter indexes it, and it is
empty if the file's lines say nothing about the text.
"""

import json
import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

from .content import Line


def line_of(document: Mapping[str, Any], offset: int) -> int | None:
    """Find the line of its file on which a character of a document stands.

    Args:
        document: A document that was read from a folder or a text file.
        offset: The character's place in the document's "text", counting from 0.

    Returns:
        The line, counting from 1, or None if the file is not made of lines, as a PDF is not.
    """
    first, text, line_map = document.get("line"), document.get("text"), document.get("line_map")
    if type(first) is not int or not isinstance(text, str) or line_map in (b"", ""):
        return None
    below = text.count("\n", 0, max(offset, 0))
    if not isinstance(line_map, bytes):
        return first + below
    moves = _moves(line_map)
    return first + moves[min(below + 1, len(moves) - 1)]


@lru_cache(maxsize=4)  # Callers ask about many places in one document, and then go on to the next.
def _moves(line_map: bytes) -> list[int]:
    """Gives how far the file's line has moved on after each number of the text's lines, from none to all."""
    return list(accumulate(json.loads(zlib.decompress(line_map)), initial=0))


def map_lines(lines: Sequence[Line], first: int) -> bytes | None:
    """Gives the `line_map` of a text that joins these lines, or None if they simply count up from `first`."""
    if lines and all(line.number is None for line in lines):
        return b""
    steps: list[int] = []
    last = first
    for line in lines:
        number, breaks = line.number or last, line.text.count("\n")
        steps += [number - last] + [1] * breaks
        last = number + breaks
    if steps.count(1) == len(steps) - 1 and steps[0] == 0:
        return None
    return zlib.compress(json.dumps(steps).encode()) if steps else None
