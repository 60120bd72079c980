"""Finds a CSV or TSV file's separator and header from its first lines."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from .columns import folded
from .options import Options
from .rows import QuotingError, split_rows

_TITLE_ROWS = 20
_MS_MARCO = {2: ["id", "text"], 4: ["id", "url", "title", "text"]}  # passages and documents


class Layout(NamedTuple):
    separator: str
    quoted: bool
    header: Sequence[str]
    skipped: int  # the lines above the first record


def find_layout(head: Sequence[str], format: str, options: Options) -> Layout | None:
    """None if every row is blank."""
    separators = {"csv": ",;\t|", "tsv": "\t,;|", "raw-tsv": "\t"}[format]
    trials = [_try(head, separator, format, options) for separator in separators]
    return None if None in trials else max(filter(None, trials), key=lambda trial: trial[0])[1]


def _try(head: Sequence[str], separator: str, format: str, options: Options) -> tuple[tuple[int, ...], Layout] | None:
    """The layout under one separator, after a measure of how well it fits."""
    quoted = format != "raw-tsv"
    reader, rows = split_rows(head, separator, quoted), []
    with suppress(QuotingError):  # reading the file itself will say where
        for row in reader:
            if _filled(row):
                rows.append((reader.line_num, row))
    if not rows:
        return None
    width, regular = max(Counter(len(row) for _, row in rows).items(), key=lambda pair: pair[::-1])
    if options.columns:
        fitting = sum(len(row) == len(options.columns) for _, row in rows)
        return (fitting,), Layout(separator, quoted, options.columns, 0)
    telling = {folded(name) for name in (*options.id_keys, *((options.fields or ["text"]) if options.number else ()))}
    for place, (line, row) in enumerate(rows[:_TITLE_ROWS]):
        if telling.intersection(map(folded, row)) and not _among_records(rows, place, options):
            return (3, len(row)), Layout(separator, quoted, row, line)
        if _filled(row) > 2 and len(row) >= width:  # too much for a title, or for a label and its value
            break
    if separator == "\t" and not options.number and options.id is None and (bare := _ms_marco(head)):
        return (2,), bare._replace(quoted=quoted and bare.quoted)
    line, row = next((pair for pair in rows if len(pair[1]) >= width and _filled(pair[1]) > 1), rows[0])
    return (width > 1, regular), Layout(separator, quoted, row, line)


def _among_records(rows: Sequence[tuple[int, list[str]]], place: int, options: Options) -> bool:
    """Whether a row that has a column's name may be data, as ID,Idaho is, since the rows above are as full as it."""
    line, row = rows[place]
    if {folded(name) for name in (*options.fields, options.id) if name}.intersection(map(folded, row)):
        return False
    if not any(_filled(above) >= max(2, _filled(row)) for _, above in rows[:place]):
        return False
    names = {folded(name) for name in (*options.id_keys, *options.filters, "title", "text")}
    set_apart = line - 1 > rows[place - 1][0] == rows[0][0] + place - 1  # by the first blank row
    return not set_apart and len(names.intersection(map(folded, row))) < 2


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _ms_marco(head: Sequence[str]) -> Layout | None:
    """Its first row starts with an id, which has a digit where a column's name has none."""
    rows = [line.rstrip("\r\n").split("\t") for line in head]
    for skipped, row in enumerate(rows):
        has_id = any(map(str.isdigit, row[0])) and " " not in row[0].strip()
        lost_id = len(row) == 2 and not row[0].strip() and folded(row[1]) not in ("", "text")  # not pandas's header
        if len(row) > 1 and (has_id or lost_id):
            width = 4 if len(row) >= 4 and row[1].lstrip('"').startswith("http") else 2
            # Its quotes are part of the text, unless a spreadsheet has saved it again, and so quoted each such cell.
            quoted = [cell[0] == cell[-1] == '"' for each in rows for cell in each if '"' in cell]
            layout = Layout("\t", bool(quoted) and all(quoted), _MS_MARCO[width], skipped)
            return None if _filled(row[width:]) else layout
        if _filled(row) > 1:
            break
    return None
