"""Reads a file of synonyms in Solr's format."""

import re
from collections.abc import Iterator

from .. import limits
from ..textfiles.listings import bad
from ..textfiles.streams import read_small_text

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_PIECE = re.compile(r"\\.|=>|(?<=\s)# .*|[^\\=,，#]+|.")
_OTHER_SEPARATOR = re.compile(r"[;|\t=]|->")


def read_synonyms(path: str) -> dict[str, list[str]]:
    """Gives the table that `synonyms=` takes. In `a, b, c` each finds the others, and in `a => b` only a finds b."""
    table: dict[str, dict[str, None]] = {}
    entries = 0
    for number, line in _lines(path):
        sides = _sides(line)
        if len(sides) > 2 or (len(sides) == 2 and not all(sides)):
            raise bad(
                path, number, "=> needs words on each side, and may stand only once; write it as tv => television"
            )
        if len(sides) == len(sides[0]) == 1 and _OTHER_SEPARATOR.search(sides[0][0]):
            raise bad(path, number, "synonyms are separated by commas or =>; write them as tv, television")
        for key in sides[0]:
            before = len(table) + len(table.get(key, ()))
            table.setdefault(key, {}).update((text, None) for text in sides[-1] if text != key)
            entries += len(table) + len(table[key]) - before
            if entries > limits.SYNONYMS or len(sides[0]) * len(sides[-1]) > limits.SYNONYMS:
                raise bad(path, number, f"there are over {limits.SYNONYMS:,} keys and alternatives; keep fewer")
    return {key: list(texts) for key, texts in table.items() if texts}


def _lines(path: str) -> Iterator[tuple[int, str]]:
    """Yields the lines that are neither blank nor comments, with their numbers."""
    text = read_small_text(path, "keep fewer synonyms")
    for number, found in enumerate(_LINE.finditer(text), 1):
        line = found[1].removeprefix("\ufeff").strip()  # Files that were joined end to end each bring their mark.
        if "\0" in line:
            raise bad(path, number, "this is not UTF-8; save the file as UTF-8")
        if line and not line.startswith("#"):
            yield number, line


def _sides(line: str) -> list[list[str]]:
    """The distinct entries on each side of `=>`. A lone # starts a comment, so that `C#` is still a word."""
    sides: list[list[list[str]]] = [[[]]]
    for piece in _PIECE.findall(line):
        if piece.startswith("# "):
            break
        if piece == "=>":
            sides.append([[]])
        elif piece in (",", "，"):
            sides[-1].append([])
        else:
            sides[-1][-1].append(piece.removeprefix("\\"))
    return [list(dict.fromkeys(filter(None, ("".join(entry).strip() for entry in side)))) for side in sides]
