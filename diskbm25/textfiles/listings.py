"""Files of short lines, such as queries and judgments, as numbered lines or as cells under a header."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice

from .layout import TITLE_ROWS, Line, Names, Row, find_header, find_keys
from .rows import QuotingError, Rows, split_plainly
from .streams import BadInput, BadLine, display_name, open_stream, text_lines

Path = str | os.PathLike[str]

LINE_CHARACTERS = 8 << 20  # This is enough for the longest query, with every character escaped in JSON.


def bad(path: Path, number: int, cause: str) -> BadInput:
    """Makes the error for a fault at one line of a file."""
    return BadInput(f"{display_name(os.fspath(path))}, line {number}: {cause}")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Adds the file's name to an error that knows only its line."""
    try:
        yield
    except BadLine as error:
        raise bad(path, error.number, error.cause) from None


def read_lines(path: Path, encoding: str | None) -> tuple[list[Line], Iterator[Line]]:
    """Gives the first few lines that are not blank, to tell the layout by, and then all such lines."""
    lines = _lines(path, encoding)
    head = list(islice(lines, TITLE_ROWS))
    return head, chain(head, lines)


def _lines(path: Path, encoding: str | None) -> Iterator[Line]:
    with open_stream(os.fspath(path), lambda size: None) as stream, _naming(path):
        try:
            for number, line in enumerate(text_lines(stream, encoding, longest=LINE_CHARACTERS), 1):
                if "\0" in line:
                    raise bad(path, number, "this is not text; name the file's encoding with --encoding")
                if line.strip():
                    yield number, line.rstrip("\r\n")
        except LookupError:
            raise BadInput(f"there is no text encoding called {encoding!r:.80}; try cp1252 or utf-16") from None


def rows(path: Path, lines: Iterable[Line], separator: str) -> Iterator[Row]:
    """Yields the rows that are not empty. Quotes join lines only in CSV, as collections' TSV files have stray ones."""
    split = _plain_rows(lines, separator) if separator in " \t" else _csv_rows(lines, separator)
    with _naming(path):
        for number, untrimmed in split:
            if any(map(str.strip, filter(None, untrimmed))):
                yield number, [cell.strip() for cell in untrimmed]


def _plain_rows(lines: Iterable[Line], separator: str) -> Iterator[Row]:
    for number, line in lines:
        if separator == " ":
            yield number, split_plainly(number, line, None)
        else:
            yield number, [_unquoted(cell) for cell in split_plainly(number, line, separator)]


def _unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def _csv_rows(lines: Iterable[Line], separator: str) -> Iterator[Row]:
    table = Rows(((number, line.rstrip() + "\n") for number, line in lines), separator, longest=LINE_CHARACTERS)
    try:
        for cells in iter(table.read, None):
            yield table.start, cells
    except QuotingError as error:
        raise BadLine(table.start, f"this is not CSV ({error}); check its quotes") from None


def read_table(
    path: Path, head: Sequence[Line], lines: Iterable[Line], names: Names
) -> Iterator[tuple[int, list[str], dict[str, str]]] | None:
    """Gives each row's line, its wanted cells and all its cells by name, or None if no header has all of `names`."""
    layout = find_header(head, names)
    if layout is None:
        return None
    below = (line for line in lines if line[0] > layout.skipped)
    keys = [key for key in find_keys(dict.fromkeys(layout.header), names) if key is not None]
    return _under_header(path, rows(path, below, layout.separator), list(layout.header), keys)


def _under_header(
    path: Path, table: Iterable[Row], header: list[str], keys: list[str]
) -> Iterator[tuple[int, list[str], dict[str, str]]]:
    for number, cells in table:
        record = dict(zip(header, cells, strict=False))
        if any(cells[len(header) :]) or not record.keys() >= set(keys):
            raise bad(path, number, f"the header has {len(header)} columns, and this row {len(cells)}; mend it")
        if cells != header:  # Files that were joined end to end repeat their header.
            yield number, [record[key] for key in keys], record


def trimmed(cells: list[str]) -> list[str]:
    """Removes, in place, the empty cells that spreadsheets add at the end of a row."""
    while not cells[-1]:
        cells.pop()
    return cells
