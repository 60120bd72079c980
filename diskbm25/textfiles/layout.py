"""Guesses a table's separator, header and title rows from its first lines. No other module does.

A table of documents may have any columns, so `find_layout` weighs the evidence for each separator. A table of queries
or judgments has columns whose names are known, so `find_header` need only look for them.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import suppress
from typing import NamedTuple

from .rows import ROW_CELLS, QuotingError, split_rows

Line = tuple[int, str]
Row = tuple[int, list[str]]
Names = Sequence[Sequence[str]]  # For each column that is wanted, these are the names that it may have.

SEPARATORS = "\t;,|"
TITLE_ROWS = 20  # A header is looked for among this many rows that are not blank.
_SEPARATORS_BY_FORMAT = {"csv": ",;\t|", "tsv": "\t,;|", "raw-tsv": "\t"}  # The first wins a tie.
_MS_MARCO = {2: ["id", "text"], 4: ["id", "url", "title", "text"]}  # These are its passages and its documents.


class Layout(NamedTuple):
    """How a table is written. The separator " " stands for any white space."""

    separator: str
    quoted: bool
    header: Sequence[str]
    skipped: int  # This many lines stand above the first record.


class Clues(NamedTuple):
    """What is known of a table of documents before it is read. The names in its sets are `folded`."""

    columns: Sequence[str]  # The user gives these for a table that has no header.
    telling: Set[str]  # A row that has one of these names may be the header.
    asked_for: Set[str]  # The user named these, so one of them leaves no doubt of that.
    usual: Set[str]  # Two of these leave no doubt either.
    may_be_ms_marco: bool


def folded(name: str) -> str:
    """Gives a column's name in the form in which names are compared."""
    return name.replace("\ufeff", "").strip().lower()


def find_keys(keys: Iterable[str], names: Names) -> list[str | None]:
    """Gives the key that stands for each wanted column, whatever its case and punctuation, or None if none does."""
    spelt = {re.sub(r"[\W_]", "", key.lower()): key for key in keys}
    return [next((spelt[name] for name in choices if name in spelt), None) for choices in names]


def find_header(head: Iterable[Line], names: Names) -> Layout | None:
    """Finds the first line that, under some separator, names every wanted column."""
    for number, line in head:
        for separator in SEPARATORS + " ":
            cells = line.split(None if separator == " " else separator, ROW_CELLS)
            if len(cells) > ROW_CELLS:
                continue
            header = [cell.strip().strip('"') for cell in cells]
            if len(set(find_keys(dict.fromkeys(header), names)) - {None}) == len(names):
                return Layout(separator, separator not in " \t", header, number)
    return None


def find_separator(head: Sequence[Line], fits: Callable[[str, str], bool], separators: str = SEPARATORS) -> str:
    """Chooses, for a table with no header, the separator for which `fits(line, separator)` holds most often."""
    return max(separators, key=lambda separator: sum(fits(line, separator) for _, line in head))


def find_layout(head: Sequence[str], format: str, clues: Clues) -> Layout | None:
    """Finds the layout that fits a table of documents best, or None if every row is blank."""
    trials = [_try(head, separator, format != "raw-tsv", clues) for separator in _SEPARATORS_BY_FORMAT[format]]
    return None if None in trials else max(filter(None, trials), key=lambda trial: trial[0])[1]


def _try(head: Sequence[str], separator: str, quoted: bool, clues: Clues) -> tuple[tuple[int, ...], Layout] | None:
    """Gives a measure of how well one separator fits, and the layout under it."""
    reader, rows = split_rows(head, separator, quoted), []
    with suppress(QuotingError):  # Reading the file itself will say where the fault is.
        for row in reader:
            if _filled(row):
                rows.append((reader.line_num, row))
    if not rows:
        return None
    width, regular = max(Counter(len(row) for _, row in rows).items(), key=lambda pair: pair[::-1])
    if clues.columns:
        fitting = sum(len(row) == len(clues.columns) for _, row in rows)
        return (fitting,), Layout(separator, quoted, clues.columns, 0)
    for place, (line, row) in enumerate(rows[:TITLE_ROWS]):
        if not clues.telling.isdisjoint(map(folded, row)) and not _among_records(rows, place, clues):
            return (3, len(row)), Layout(separator, quoted, row, line)
        if _filled(row) > 2 and len(row) >= width:  # This is too much for a title, or for a label and its value.
            break
    if separator == "\t" and clues.may_be_ms_marco and (bare := _ms_marco(head)):
        return (2,), bare._replace(quoted=quoted and bare.quoted)
    line, row = next((pair for pair in rows if len(pair[1]) >= width and _filled(pair[1]) > 1), rows[0])
    return (width > 1, regular), Layout(separator, quoted, row, line)


def _among_records(rows: Sequence[Row], place: int, clues: Clues) -> bool:
    """Whether a row that has a column's name may be data, as ID,Idaho is, since the rows above are as full as it."""
    line, row = rows[place]
    names = set(map(folded, row))
    if names & clues.asked_for or not any(_filled(above) >= max(2, _filled(row)) for _, above in rows[:place]):
        return False
    follows_first_blank_row = line - 1 > rows[place - 1][0] == rows[0][0] + place - 1
    return not follows_first_blank_row and len(names & clues.usual) < 2


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _ms_marco(head: Sequence[str]) -> Layout | None:
    """Recognises MS MARCO's files, whose first row starts with an id. An id has a digit, and a name has none."""
    rows = [line.rstrip("\r\n").split("\t") for line in head]
    for skipped, row in enumerate(rows):
        has_id = any(map(str.isdigit, row[0])) and " " not in row[0].strip()
        # The header that pandas writes starts with an empty cell too.
        lost_id = len(row) == 2 and not row[0].strip() and folded(row[1]) not in ("", "text")
        if len(row) > 1 and (has_id or lost_id):
            width = 4 if len(row) >= 4 and row[1].lstrip('"').startswith("http") else 2
            # Its quotes are part of the text, unless a spreadsheet has saved it again, and so quoted each such cell.
            quoted = [cell[0] == cell[-1] == '"' for each in rows for cell in each if '"' in cell]
            layout = Layout("\t", bool(quoted) and all(quoted), _MS_MARCO[width], skipped)
            return None if _filled(row[width:]) else layout
        if _filled(row) > 1:
            break
    return None
