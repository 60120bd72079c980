"""What the readers of queries and of judgments share: numbered lines, their cells, and a header."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice

from ..sources import BadInput
from ..sources.rows import ROW_CELLS, QuotingError, Rows, split_plainly
from ..sources.streams import BadLine, display_name, open_stream, text_lines

Path = str | os.PathLike[str]
Line = tuple[int, str]
Row = tuple[int, list[str]]
Names = Sequence[Sequence[str]]  # for each column that is wanted, what it may be called

QUERY_ID = "queryid", "qid", "topicid", "topic"
SEPARATORS = "\t;,|"
LINE_CHARACTERS = 8 << 20  # enough for the longest query, with every character escaped in JSON
_HEAD_LINES = 20


def bad(path: Path, number: int, cause: str) -> BadInput:
    return BadInput(f"{display_name(os.fspath(path))}, line {number}: {cause}")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Adds the file's name to an error that knows only its line."""
    try:
        yield
    except BadLine as error:
        raise bad(path, error.number, error.cause) from None


def read_lines(path: Path, encoding: str | None) -> tuple[list[Line], Iterator[Line]]:
    """The first few lines that are not blank, to tell the layout by, and then all of them."""
    lines = _lines(path, encoding)
    head = list(islice(lines, _HEAD_LINES))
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
    """Without empty rows. Quotes join lines only in CSV: collections' TSV files have stray ones."""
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


def find_keys(keys: Iterable[str], names: Names) -> list[str | None]:
    """The key that stands for each wanted column, whatever its case and punctuation."""
    spelt = {re.sub(r"[\W_]", "", key.lower()): key for key in keys}
    return [next((spelt[name] for name in choices if name in spelt), None) for choices in names]


def read_table(
    path: Path, head: Sequence[Line], lines: Iterable[Line], names: Names
) -> Iterator[tuple[int, list[str], dict[str, str]]] | None:
    """Under a header that has all of `names`: each row's line, wanted cells, and all its cells by name."""
    for number, line in head:
        for separator in SEPARATORS + " ":
            cells = line.split(None if separator == " " else separator, ROW_CELLS)
            if len(cells) > ROW_CELLS:
                continue
            header = [cell.strip().strip('"') for cell in cells]
            keys = [key for key in find_keys(dict.fromkeys(header), names) if key is not None]
            if len(set(keys)) == len(names):
                below = (line for line in lines if line[0] > number)
                return _under_header(path, rows(path, below, separator), header, keys)
    return None


def _under_header(
    path: Path, table: Iterable[Row], header: list[str], keys: list[str]
) -> Iterator[tuple[int, list[str], dict[str, str]]]:
    for number, cells in table:
        record = dict(zip(header, cells, strict=False))
        if any(cells[len(header) :]) or not record.keys() >= set(keys):
            raise bad(path, number, f"the header has {len(header)} columns, and this row {len(cells)}; mend it")
        if cells != header:  # as files that were joined repeat it
            yield number, [record[key] for key in keys], record


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty columns that spreadsheets add at the end."""
    while not cells[-1]:
        cells.pop()
    return cells
