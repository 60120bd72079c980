"""Splits lines into the cells of CSV, within limits."""

import csv
import re
from collections.abc import Iterable, Iterator
from importlib.util import find_spec, module_from_spec
from itertools import islice
from typing import Any

from .streams import RECORD_BYTES, BadLine

ROW_CELLS = 100_000  # A spreadsheet has at most 16,384 columns.


def _private_parser() -> Any:
    """Loads a second instance of the module behind `csv`, so that raising its limit affects no other code."""
    spec: Any = find_spec("_csv")
    parser = module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(RECORD_BYTES)
    return parser


_parser = _private_parser()
QuotingError: type[Exception] = _parser.Error


def split_rows(lines: Iterable[str], separator: str, quoted: bool, strict: bool = False) -> Any:
    """Makes a `csv.reader` that takes long cells. The caller must bound the lines, or else use `Rows`."""
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return _parser.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=separator != "\t", strict=strict
    )


def split_plainly(number: int, line: str, separator: str | None) -> list[str]:
    """Splits a line whose quotes are plain text. A separator of None is any white space."""
    cells = line.split(separator, ROW_CELLS)
    if len(cells) > ROW_CELLS:
        raise too_wide(number)
    return cells


class Rows:
    """Reads numbered lines as strict CSV, and refuses a row that is too large before its cells are made."""

    def __init__(
        self, lines: Iterable[tuple[int, str]], separator: str, quoted: bool = True, longest: int = RECORD_BYTES
    ) -> None:
        self.start = self.end = 0  # These number the first and last lines of the latest row.
        self.line = ""  # This is the text of that last line.
        self._separator, self._quoted, self._longest = separator, quoted, longest
        self._characters = 0
        self._reader = split_rows(self._measured(lines), separator, quoted, strict=True)

    def read(self) -> list[str] | None:
        """Gives the next row, or None at the end. After a `QuotingError`, reading can go on from the next line."""
        self._characters = 0
        row: list[str] | None = next(self._reader, None)
        if row and len(row) > ROW_CELLS:
            raise too_wide(self.start)
        return row

    def _measured(self, lines: Iterable[tuple[int, str]]) -> Iterator[str]:
        separators = 0
        for self.end, line in lines:
            if self._characters:  # Only a quoted cell carries a row over to another line.
                separators += self._count_separators(line, in_quotes=True)
            else:
                self.start = self.end
                separators = self._count_separators(line, in_quotes=False) if len(line) > ROW_CELLS else 0
            self.line = line
            self._characters += len(line)
            if separators >= ROW_CELLS:
                raise too_wide(self.start)
            if self._characters > self._longest:
                raise BadLine(self.start, f"the row has over {self._longest:,} characters; check its quotes")
            yield line

    def _count_separators(self, line: str, in_quotes: bool) -> int:
        """Counts the separators that are outside quoted cells, and may stop once there are too many."""
        if not self._quoted or '"' not in line:
            return 0 if in_quotes else line.count(self._separator)
        padding = "" if self._separator == "\t" else " *"
        cell_start = re.compile(f'{re.escape(self._separator)}(?:{padding}"[^"]*)?')
        text = self._separator + '"' * in_quotes + line.replace('""', "")
        return sum(1 for _ in islice(cell_start.finditer(text), 1, ROW_CELLS + 1))


def too_wide(number: int) -> BadLine:
    return BadLine(number, f"the row has over {ROW_CELLS:,} cells; check the file's separators and line endings")
