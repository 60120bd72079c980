"""Filter values as bytes that sort as the values do."""

import struct
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from typing import Any

from ..errors import InvalidArgument
from ..values import brief, is_decimal, is_path, is_uuid, parse_time, plain, spelt, whole

Where = Mapping[str, Any]  # This is what `where=` takes.
HasFilter = Callable[[str], bool]  # It tells whether any live document has a value under a key.


class _AnyType(str):
    """The type of a filter that takes values of every kind. It has a `__name__`, as the other filters' types have."""

    __name__ = "any"

    def __reduce__(self) -> str:
        return "ANY"


ANY: Any = _AnyType("any")
_EPOCH = datetime(1970, 1, 1)


def encode_string(value: Any) -> bytes:
    if not isinstance(value, str) and (is_path(value) or is_uuid(value)):
        value = spelt(value)
    return str.encode(value, "utf-8", "surrogatepass")


def _integer(value: Any) -> bytes:
    if not isinstance(value, int):
        value = whole(value)  # A table with gaps gives its integers as floats.
    if value is None or isinstance(value, bool):
        raise TypeError
    return int(value + 2**63).to_bytes(8, "big")


def encode_real(value: Any) -> bytes:
    if not isinstance(value, float) and is_decimal(value):
        value = float(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or value != value:
        raise TypeError
    bits = int.from_bytes(struct.pack(">d", value + 0.0), "big")  # adding 0.0 makes -0.0 positive
    return (bits ^ (2**64 - 1 if bits >> 63 else 2**63)).to_bytes(8, "big")


def _boolean(value: Any) -> bytes:
    if not isinstance(value, bool):
        raise TypeError
    return bytes([value])


def _as_datetime(value: Any) -> datetime:
    if isinstance(value, str):
        return parse_time(value)
    return value if isinstance(value, datetime) else datetime.combine(value, datetime.min.time())


def encode_moment(value: Any) -> bytes:
    moment = _as_datetime(value)
    epoch = _EPOCH if moment.utcoffset() is None else _EPOCH.replace(tzinfo=timezone.utc)
    return _integer((moment - epoch) // timedelta(microseconds=1))


_ENCODERS: dict[type, tuple[Callable[[Any], bytes], str]] = {
    str: (encode_string, "a string"),
    int: (_integer, "a whole number of at most 64 bits"),
    float: (encode_real, "a number"),
    bool: (_boolean, "true or false"),
    date: (lambda value: _as_datetime(value).toordinal().to_bytes(3, "big"), "a date, such as 2024-05-31"),
    datetime: (encode_moment, "a date and time, such as 2024-05-31T09:30:00"),
}
TYPES: dict[str, Any] = {**{kind.__name__: kind for kind in _ENCODERS}, "any": ANY}


def written_date(value: object) -> date | None:
    """Gives the date or datetime that a string such as 2024-05-31 or 2024-05-31T09:30 spells, and otherwise None."""
    if isinstance(value, str) and value[4:5] == value[7:8] == "-":
        with suppress(ValueError):
            return parse_time(value) if value[10:] else parse_time(value).date()
    return None


def plain_value(key: str, value: Any) -> Any:
    try:
        return plain(value)
    except ValueError as error:
        raise InvalidArgument(f"filter {key!r}: {error}") from None


def encode_value(key: str, kind: type, value: Any) -> bytes:
    encode, expected = _ENCODERS[kind]
    try:
        return encode(plain(value))
    except (TypeError, ValueError, OverflowError):
        raise InvalidArgument(f"filter {key!r} takes {expected}, not {brief(value)}") from None


def decode_real(encoded: bytes) -> float:
    bits = int.from_bytes(encoded, "big")
    value: float = struct.unpack(">d", (bits ^ (2**63 if bits >> 63 else 2**64 - 1)).to_bytes(8, "big"))[0]
    return value


def decode_value(kind: type, encoded: bytes) -> Any:
    """Undoes `encode_value`. A time comes back in UTC, with no zone."""
    if kind is str:
        return encoded.decode("utf-8", "surrogatepass")
    if kind is float:
        return decode_real(encoded)
    number = int.from_bytes(encoded, "big")
    if kind is datetime:  # A zone can move a time of the first or the last day out of Python's range.
        elapsed = timedelta(microseconds=number - 2**63)
        return _EPOCH + min(max(elapsed, datetime.min - _EPOCH), datetime.max - _EPOCH)
    return date.fromordinal(number) if kind is date else bool(number) if kind is bool else number - 2**63


def accepts(kind: type, value: Any) -> bool:
    """Whether a filter of this type takes the value as it is."""
    try:
        encode_value("", kind, value)
    except InvalidArgument:
        return False
    return True


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)
