"""Turns the values of NumPy, pandas and the standard library into plain ones, without importing those packages."""

import math
import reprlib
import sys
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Any

SCALARS = frozenset([str, int, float, bool, bytes, type(None)])
_PANDAS_GAPS = "NaTType", "NAType"
_FINER_THAN_PYTHON = "ns", "ps", "fs", "as"

_brief = reprlib.Repr()
_brief.maxlevel, _brief.maxstring, _brief.maxother = 2, 80, 80


def brief(value: object) -> str:
    """Shows a value in a message. Unlike `repr`, this is safe however large or deeply nested the value is."""
    return _brief.repr(value)[:120]


def plain(value: Any) -> Any:
    """Gives a NumPy or pandas value as Python's own, with None for NaT and NA, and any other value as it is.

    The items of a list that this returns may need the same treatment. Raises ValueError for a time that
    Python cannot represent.
    """
    if type(value) in SCALARS:
        return value
    if type(value).__name__ in _PANDAS_GAPS:
        return None
    if not hasattr(value, "tolist"):
        return value
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.ndarray | numpy.generic):
        # For some times, `tolist` gives a bare count of units, so times are taken one by one.
        if value.dtype.kind in "Mm":
            return list(value) if value.ndim else _time(numpy, value[()])
        if value.dtype.names:
            return list(value) if value.ndim else tuple(value[name] for name in value.dtype.names)
    return value.tolist()


def _time(numpy: Any, value: Any) -> date | timedelta | None:
    if numpy.datetime_data(value.dtype)[0] in _FINER_THAN_PYTHON:
        value = value.astype(f"{value.dtype.kind}8[us]")
    time: date | timedelta | int | None = value.tolist()
    if isinstance(time, int):
        raise ValueError(f"Python's datetime module cannot represent {value!r}")
    return time


def is_decimal(value: object) -> bool:
    return _is_instance(value, "decimal", "Decimal")


def is_path(value: object) -> bool:
    """Whether it is a path that `Path` can give back from its text. A pure Windows path elsewhere is not."""
    return _is_instance(value, "pathlib", "Path") or _is_instance(value, "pathlib", "PurePosixPath")


def spelt(value: Any) -> str:
    """As `str`, but a path has forward slashes, so that an index means the same on every system."""
    return str(value.as_posix() if is_path(value) else value)


def is_uuid(value: object) -> bool:
    return _is_instance(value, "uuid", "UUID")


def _is_instance(value: object, module: str, name: str) -> bool:
    """A module that nobody has imported has no instances, so asking need not slow a process's start."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_missing(value: Any) -> bool:
    """Whether a plain value is None, or the NaN with which tables mark a gap."""
    if type(value) in SCALARS or isinstance(value, float):
        return value is None or value != value
    return is_decimal(value) and value.is_nan()


def whole(value: Any) -> int | None:
    """The integer that a plain float or a Decimal equals, if there is one."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else None
    # Python refuses to print longer integers, and a Decimal's exponent could ask for one of any size.
    if is_decimal(value) and value.is_finite() and value.adjusted() < 4000 and value == int(value):
        return int(value)
    return None


def for_json(value: Any) -> Any:
    """Converts a stored value to what JSON can say. Times become ISO 8601, bytes base64, and NaN null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else str(for_json(key)): for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | frozenset):
        return list(map(for_json, value))
    if isinstance(value, bytes | timedelta):
        import msgspec

        return msgspec.to_builtins(value)
    return value.isoformat() if isinstance(value, date) else spelt(value)


def format_time(value: date) -> str:
    """Writes ISO 8601 with the standard class, since a subclass may write what that class cannot read."""
    return datetime.isoformat(value) if isinstance(value, datetime) else date.isoformat(value)


def parse_time(text: str) -> datetime:
    """Reads ISO 8601 as Python 3.11 does, on every version. Raises ValueError for other text."""
    text = text.replace("Z", "+00:00")
    if sys.version_info < (3, 11):
        from backports.datetime_fromisoformat import datetime_fromisoformat

        moment: datetime = datetime_fromisoformat(text)
        return moment
    return datetime.fromisoformat(text)
