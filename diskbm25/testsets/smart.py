"""The queries and judgments of SMART's collections: Cranfield, CACM, CISI and MED."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..textfiles.layout import Line
from ..textfiles.listings import Path, bad
from ..textfiles.smart import smart_records
from ..textfiles.streams import BadLine

_START = re.compile(r"\.I\s*\d+|\.W")
_FIELD_NAMES = {"W": "text", "T": "title", "A": "authors", "B": "source", "K": "keywords", "N": "note"}
# A row of SMART's judgments has a query and a relevant document, padded with zeros or spaces, and then two zeros.
_PAIR = re.compile(r'[\s"]*([0-9]+)[\s,;"]+([0-9]+)(?:[\s,;"]+0(?:[.,]0+)?(?:[eE]\+0+)?){2}[\s,;"]*')

_CRANFIELD_QUERIES, _CRANFIELD_LAST_NUMBER = 225, "365"
_CRANFIELD_ROW = re.compile(r"\s*[0-9]+[\s,;]+[0-9]+[\s,;]+(?:[1-5]|-1)[\s,;]*")
# Cleverdon's codes run from 1, a complete answer, to 5, of no interest. The file has -1 in place of 5.
CRANFIELD_GRADES = {1: 4, 2: 3, 3: 2, 4: 1, 5: 0, -1: 0}


def has_records(head: Sequence[Line]) -> bool:
    """Whether a file's first lines are those of SMART's queries."""
    return any(_START.fullmatch(line.strip()) for _, line in head)


def read_records(path: Path, lines: Iterable[Line]) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Yields each query's line, its id as the judgments have it, and its fields."""
    try:
        # CACM's file ends with a record that has no fields, and is no query.
        records = [record for record in smart_records(_with_blanks(lines)) if record[2]]
    except BadLine as error:
        raise bad(path, error.number, error.cause) from None
    # Cranfield's queries keep their numbers from a larger set, and its judgments count them from 1.
    is_whole = len(records) == _CRANFIELD_QUERIES and records[-1][1] == _CRANFIELD_LAST_NUMBER
    by_position = is_whole or _is_named(path, "cran.qry")
    for position, (line, number, texts) in enumerate(records, 1):
        fields = {name: " ".join(texts.get(letter, "").split()) for letter, name in _FIELD_NAMES.items()}
        yield line, str(position) if by_position else _unpadded(number), {"number": number, **fields}


def _with_blanks(lines: Iterable[Line]) -> Iterator[str]:
    """Puts back the blank lines, so that counting these gives the file's own numbers."""
    previous = 0
    for number, line in lines:
        yield from [""] * (number - previous - 1)
        yield line
        previous = number


def has_pairs(head: Sequence[Line]) -> bool:
    """Whether judgments are `query document 0 0`. TREC's can look so too, but they have 0 in second place."""
    found = [_PAIR.fullmatch(line) for _, line in head if line.strip(" \t,;")]
    return 2 * sum(1 for row in found if row and row[2].strip("0")) > len(found)


def read_pairs(path: Path, lines: Iterable[Line]) -> Iterator[tuple[int, list[str]]]:
    """Yields each row's line, with its query, document and grade."""
    for number, line in lines:
        if row := _PAIR.fullmatch(line):
            yield number, [*map(_unpadded, row.groups()), "1"]
        elif line.strip(" \t,;") and not line.startswith("# "):
            raise bad(path, number, "the other rows are SMART's `query document 0 0`, and this is not; mend it")


def is_cranqrel(path: Path, head: Sequence[Line], judgments: Mapping[str, Mapping[str, int]]) -> bool:
    """Whether these are Cranfield's judgments.

    Under another name the file is known by its one -1 for each query, and by having fewer best codes than worst.
    """
    if not all(_CRANFIELD_ROW.fullmatch(line) for _, line in head if line.strip(" \t,;") and line[0] != "#"):
        return False
    codes = Counter(code for row in judgments.values() for code in row.values())
    is_whole = codes[-1] == len(judgments) == _CRANFIELD_QUERIES and codes[1] < codes[4]
    return codes.keys() <= CRANFIELD_GRADES.keys() and (is_whole or _is_named(path, "cranqrel"))


def _is_named(path: Path, name: str) -> bool:
    return os.path.basename(path).lower().removesuffix(".gz").removesuffix(".txt") == name


def _unpadded(id: str) -> str:
    return (id.lstrip("0") or "0") if id.isdecimal() else id
