"""Round numbers and dates that part some values into ranges of about the same size."""

import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

_RANGES = 5


def round_edges(values: list[Any], is_time: bool) -> list[Any]:
    """Gives the values' quintiles, rounded as coarsely as keeps most of them apart. Dates are in ISO 8601."""
    ordered: list[Any] = sorted(_days(values) if is_time else _numbers(values))
    quantiles = [ordered[len(ordered) * part // _RANGES] for part in range(1, _RANGES)] if ordered else []
    rounded = [
        sorted({(_round_day if is_time else _round_number)(value, fineness) for value in quantiles})
        for fineness in range(3 if is_time else 6)
    ]
    choices = [[edge for edge in edges if edge > ordered[0]] for edges in rounded]
    enough = min(_RANGES - 2, max(map(len, choices)))
    return next(edges for edges in choices if len(edges) >= enough)


def _numbers(values: list[Any]) -> Iterator[int | float]:
    return (value for value in values if isinstance(value, int | float) and abs(value) < 2**53)


def _days(values: list[Any]) -> Iterator[str]:
    for value in values:
        with suppress(ValueError):
            yield date.fromisoformat(str(value)[:10]).isoformat()


def _round_number(value: float, fineness: int) -> int | float:
    """Keeps one significant digit, and `fineness` more."""
    rounded = round(value, fineness - math.floor(math.log10(abs(value) or 1)))
    return int(rounded) if rounded == int(rounded) else rounded


def _round_day(day: str, fineness: int) -> str:
    """Gives the start of its year or its month, or the day itself."""
    return [f"{day[:4]}-01-01", f"{day[:7]}-01", day][fineness]
