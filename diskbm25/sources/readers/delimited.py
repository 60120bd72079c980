"""Reads CSV and TSV as records."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ...textfiles.layout import Clues, Layout, find_layout, folded
from ...textfiles.rows import ROW_CELLS, QuotingError, Rows, split_plainly, too_wide
from ...textfiles.streams import BadLine, is_blank
from ..options import Options, Records, Reject
from .columns import name_columns, typed

_HEAD_LINES, _HEAD_CHARACTERS = 200, 1 << 20
_TOTALS = "total", "totals", "grand total"


def read_delimited(lines: Iterator[str], format: str, options: Options, reject: Reject) -> Records:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) >= _HEAD_LINES or size >= _HEAD_CHARACTERS:
            break
    layout = find_layout([line[:_HEAD_CHARACTERS] for line in head], format, _clues(options))
    if layout is None:
        if any(head[-1].count(separator) >= ROW_CELLS for separator in ",;|\t" if head):
            raise too_wide(len(head))
        if not all(map(is_blank, chain(head, lines))):
            raise BadLine(1, f"the first {len(head)} lines are blank; remove them")
        return
    if len(layout.header) > ROW_CELLS:
        raise too_wide(layout.skipped or 1)
    names = name_columns(layout.skipped or 1, layout.header, options, lower=not options.columns)
    rows = _rows(islice(chain(head, lines), layout.skipped, None), layout, format, reject)
    records = _records(rows, names, layout, options, reject)
    yield from typed(records, options, reject, decimal_commas=layout.separator == ";", untyped=names)


def _clues(options: Options) -> Clues:
    telling = *options.id_keys, *((options.fields or ["text"]) if options.number else ())
    return Clues(
        columns=options.columns,
        telling=set(map(folded, telling)),
        asked_for={folded(name) for name in (*options.fields, options.id) if name},
        usual=set(map(folded, (*options.id_keys, *options.filters, "title", "text"))),
        may_be_ms_marco=not options.number and options.id is None,
    )


def _rows(lines: Iterable[str], layout: Layout, format: str, reject: Reject) -> Iterator[tuple[int, list[str]]]:
    """Yields each row with the number of the line that it starts on."""
    tabs = layout.separator == "\t"
    rows = Rows(enumerate(lines, layout.skipped + 1), layout.separator, layout.quoted)
    while True:
        try:
            row = rows.read()
        except QuotingError as error:
            one_line = rows.start == rows.end
            if tabs and one_line:  # In TSV, quotes that do not enclose the cell are part of its text.
                yield rows.start, split_plainly(rows.start, rows.line.rstrip("\r\n"), "\t")
                continue
            advice = "give --format raw-tsv if quotes are plain text" if tabs else 'double a " that is inside a cell'
            cause = f"a quoted cell does not end as it should ({error}); {advice}"
            if not one_line:  # The cell has swallowed other rows, so it cannot be passed over.
                raise BadLine(rows.start, cause) from None
            reject(rows.start, cause)
            continue
        if row is None:
            return
        if rows.end > rows.start and tabs and format == "tsv":
            _refuse_joined(rows.start, row, len(layout.header))
        yield rows.start, row


def _refuse_joined(number: int, row: list[str], width: int) -> None:
    """Refuses a cell whose lines each look like a row, as happens between two stray quotes."""
    lines = "\t".join(row).split("\n")
    if len(lines) > 1 and width > 1 and all(line.count("\t") == width - 1 for line in lines):
        advice = "give --format raw-tsv if quotes are plain text, or --format csv if they enclose a cell"
        raise BadLine(number, f"quotes join {len(lines):,} lines that each look like a row; {advice}")


def _sums_up(row: list[str], never_empty: list[int]) -> bool:
    """Whether a row that starts with "total" has only numbers, and a gap where every record has something.

    Without such a gap it is a record like any other, as `total,42` is in a list of words with their counts.
    """
    return not any(map(str.isalpha, "".join(row[1:]))) and not all(row[column].strip() for column in never_empty)


def _records(
    rows: Iterable[tuple[int, list[str]]], names: list[str], layout: Layout, options: Options, reject: Reject
) -> Records:
    width, ids = len(names), [name for name in names if name in options.id_keys]
    header = list(map(folded, layout.header))
    never_empty: list[int] | None = None  # Every record so far has filled these columns.
    for number, row in rows:
        if not any(map(str.strip, filter(None, row))):
            continue
        if folded(row[0]) == header[0] and width > 1 and list(map(folded, row)) == header:
            continue  # Files that were joined end to end repeat their header.
        if len(row) > width and any(map(str.strip, row[width:])):
            advice = f"put quotes around a cell that has {layout.separator!r} in it"
            reject(number, f"the row has {len(row)} cells for {width} columns; {advice}")
            continue
        if len(row) == 1 and width > 1:
            reject(number, f"the row has 1 cell for {width} columns: {row[0]!r:.80}; remove it, or fill it in")
            continue
        row += [""] * (width - len(row))
        if never_empty and row[0].strip().lower() in _TOTALS and _sums_up(row, never_empty):
            reject(number, "this is a row of totals, and not a record; remove it")
            continue
        if never_empty is None or not all(row):
            never_empty = [column for column in (range(width) if never_empty is None else never_empty) if row[column]]
        record = dict(zip(names, row, strict=False))
        if record.pop("", None) is not None:
            unnamed = [column for column, name in enumerate(names) if not name and row[column].strip()]
            record.update({f"column_{column + 1}": row[column] for column in unnamed})
        for key in ids:
            record[key] = record[key].strip() or None  # type: ignore[assignment]
        yield number, record
