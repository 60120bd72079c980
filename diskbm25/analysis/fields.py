"""The text that a document's field holds, whatever the type of its value."""

from datetime import date
from typing import Any

from ..errors import InvalidArgument
from ..values import brief, format_time, is_decimal, is_missing, is_path, is_uuid, plain, spelt, whole


def field_texts(value: Any) -> list[str]:
    """The texts of a value, or of a list of values, leaving out the gaps.

    A value gives the same texts before it is stored and after, so a stored document can be analysed again.
    """
    try:
        value = plain(value)
        parts = map(plain, value) if isinstance(value, list | tuple) else [value]
        return [_text(part) for part in parts if not is_missing(part)]
    except ValueError:
        raise InvalidArgument(f"text must be a string, a number or a list of them, not {brief(value)}") from None


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float):  # A column of integers with gaps becomes floats, and 1999.0 still means 1999.
        return str(whole(value)) if value.is_integer() and abs(value) < 1e16 else float.__repr__(value)
    if isinstance(value, date):
        return format_time(value)
    if is_decimal(value) or is_path(value) or is_uuid(value):
        return spelt(value)
    raise ValueError
