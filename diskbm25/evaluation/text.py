"""What the readers of queries and of judgments share: numbered lines, their cells, and a header."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ..sources import BadInput
from ..sources.streams import BadLine, display_name, open_stream, text_lines

Path = str | os.PathLike[str]
Line = tuple[int, str]
Row = tuple[int, list[str]]
Names = Sequence[Sequence[str]]  # for each column that is wanted, what it may be called

QUERY_ID = "queryid", "qid", "topicid", "topic"
SEPARATORS = "\t;,|"
_HEAD_LINES = 20


def bad(path: Path, number: int, cause: str) -> BadInput:
    return BadInput(f"{display_name(os.fspath(path))}, line {number}: {cause}")


def read_lines(path: Path, encoding: str | None) -> tuple[list[Line], Iterator[Line]]:
    """The first few lines that are not blank, to tell the layout by, and then all of them."""
    lines = _lines(path, encoding)
    head = list(islice(lines, _HEAD_LINES))
    return head, chain(head, lines)


def _lines(path: Path, encoding: str | None) -> Iterator[Line]:
    with open_stream(os.fspath(path), lambda size: None) as stream:
        try:
            for number, line in enumerate(text_lines(stream, encoding), 1):
                if "\0" in line:
                    raise bad(path, number, "this is not text; name the file's encoding with --encoding")
                if line.strip():
                    yield number, line.rstrip("\r\n")
        except BadLine as error:
            raise bad(path, error.number, error.cause) from None
        except LookupError:
            raise BadInput(f"there is no text encoding called {encoding!r:.80}; try cp1252 or utf-16") from None


def rows(path: Path, lines: Iterable[Line], separator: str) -> Iterator[Row]:
    """Without empty rows. Quotes join lines only in CSV: collections' TSV files have stray ones."""
    split: Iterable[Row]
    if separator in " \t":
        split = ((number, line.split() if separator == " " else _tab_cells(line)) for number, line in lines)
    else:
        split = _csv_rows(path, lines, separator)
    for number, untrimmed in split:
        cells = [cell.strip() for cell in untrimmed]
        if any(cells):
            yield number, cells


def _tab_cells(line: str) -> list[str]:
    cells = line.split("\t")
    return [cell[1:-1].replace('""', '"') if re.fullmatch('"(?:[^"]|"")*"', cell) else cell for cell in cells]


def _csv_rows(path: Path, lines: Iterable[Line], separator: str) -> Iterator[Row]:
    numbers: list[int] = []

    def noting() -> Iterator[str]:
        for number, line in lines:
            numbers.append(number)
            yield line.rstrip() + "\n"

    try:
        for cells in csv.reader(noting(), delimiter=separator, skipinitialspace=True, strict=True):
            yield numbers[0], cells
            numbers.clear()
    except csv.Error as error:
        raise bad(path, numbers[0], f"this is not CSV ({error}); check its quotes") from None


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
            header = [cell.strip().strip('"') for cell in line.split(None if separator == " " else separator)]
            keys = [key for key in find_keys(header, names) if key is not None]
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
