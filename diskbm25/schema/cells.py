"""A table's cells as the types that its filters declare. A ValueError says why one cannot be read."""

import ast
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache, partial
from itertools import product
from typing import Any

from ..values import parse_time

_GAPS = {"", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"}
_TRUTHS = dict.fromkeys(["true", "t", "yes", "y", "1"], True) | dict.fromkeys(["false", "f", "no", "n", "0"], False)
_GROUPING = "[ '’\xa0\u202f]"
_NUMBERS = {  # by decimal mark
    mark: re.compile(
        rf"(?P<whole>[+-]?(?:\d*|[1-9]\d{{0,2}}(?:(?:[{other}]|{_GROUPING})\d{{2,3}})*(?:[{other}]|{_GROUPING})\d{{3}}))"
        rf"(?:[{mark}](?P<fraction>\d*))?(?P<exponent>[eE][+-]?\d{{1,3}})?"
    )
    for mark, other in (".,", ",.")
}
_DAYS = "%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"
_TIMES = "%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%H:%M:%S%z", "%H:%M:%S %z", "%I:%M %p", "%I:%M:%S %p"
_TIME = re.compile(r"[ T](?=\d\d?:)")
_LONGEST = 1 << 16  # A longer cell is not tried as a list.


def cell_reader(kind: type, decimal: str | None, date_format: str | None, decimal_commas: bool) -> Callable[[str], Any]:
    """Gives the function that reads a cell as this type.

    `decimal_commas` says that the file may come from a place where 1.234 is over a thousand.
    """
    read: Callable[[str], Any] = str
    if kind is int or kind is float:
        read = partial(_number, kind, decimal, decimal_commas)
    elif kind is bool:
        read = _truth
    elif kind is not str:
        read = partial(_moment, kind is date, date_format)

    def read_cell(cell: str) -> Any:
        cell = cell.strip()
        if not cell or (kind is not str and cell.lower() in _GAPS):
            return None
        if cell[0] == "[" and (items := _items(cell)) is not None:
            return [read(str(item)) for item in items]
        return read(cell)

    return read_cell


def _items(cell: str) -> list[Any] | None:
    """Reads a list as JSON or pandas writes it, or gives None if the cell is not one."""
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if len(cell) <= _LONGEST and isinstance(items := ast.literal_eval(cell), list):
            return items
    return None


def _truth(cell: str) -> bool:
    if cell.lower() not in _TRUTHS:
        raise ValueError("is not true or false; write true, false, yes, no, 1 or 0")
    return _TRUTHS[cell.lower()]


def _number(kind: type, mark: str | None, decimal_commas: bool, cell: str) -> Any:
    if cell.isdecimal() and len(cell) < 20:
        return kind(cell)
    spelt = cell.replace("\u2212", "-")
    if kind is float and spelt.lower() in ("inf", "-inf", "infinity", "-infinity"):
        return float(spelt)
    readings = {each: value for each in mark or ".," if (value := _decimal(spelt, each)) is not None}
    if kind is float and not decimal_commas and "." in cell and "." in readings:
        return float(readings["."])
    if not readings:
        raise ValueError("is not a number; remove any unit, or name it with --missing if it stands for no value")
    if len(set(readings.values())) > 1:
        raise ValueError(f"could be {readings['.']} or {readings[',']}; give --decimal . or --decimal ,")
    value = readings.popitem()[1]
    if kind is int and value != int(value):
        raise ValueError("is not a whole number; declare the filter as float")
    return kind(value)


def _decimal(cell: str, mark: str) -> Decimal | None:
    found = _NUMBERS[mark].fullmatch(cell) if len(cell) < 400 else None
    if not found or not (found["whole"].strip("+-") or found["fraction"]):
        return None
    whole = re.sub(r"[^\d-]", "", found["whole"])
    return Decimal(f"{whole}.{found['fraction'] or ''}{found['exponent'] or ''}")


@lru_cache(1 << 14)
def _moment(day_only: bool, pattern: str | None, cell: str) -> date:
    readings = sorted(_moments(cell, pattern)) if len(cell) < 100 else []
    if len(readings) > 1:
        raise ValueError(
            f"could be {readings[0]:%Y-%m-%d} or {readings[1]:%Y-%m-%d}; "
            "say which with --date-format, such as %d/%m/%Y or %m/%d/%Y"
        )
    if not readings:
        advice = f"it does not fit {pattern}" if pattern else "write 2024-05-31, or give --date-format such as %d/%m/%y"
        raise ValueError(f"is not a date; {advice}")
    return readings[0].date() if day_only else readings[0]


def _moments(cell: str, pattern: str | None) -> set[datetime]:
    if pattern is not None:
        with suppress(ValueError, re.error):
            return {datetime.strptime(cell, pattern)}
    with suppress(ValueError):
        return {parse_time(cell)}
    readings = set()
    if pattern is None:
        day, *time = _TIME.split(cell, maxsplit=1)
        spelt = "|".join([re.sub(r"[-/., ]+", " ", day).strip(), *time])
        for parts in product(_DAYS, _TIMES) if time else product(_DAYS):
            with suppress(ValueError):
                readings.add(datetime.strptime(spelt, "|".join(parts)))
    return readings
