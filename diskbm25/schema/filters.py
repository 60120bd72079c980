"""Filter values as bytes that sort as the values do."""

import struct
from collections.abc import Callable, Mapping, Set
from datetime import date, datetime, timedelta, timezone
from typing import Any

from .. import limits
from ..errors import InvalidArgument
from ..values import brief, is_decimal, is_missing, is_path, is_uuid, parse_time, plain, whole

LISTS = (list, tuple, range, Set)


def _string(value: Any) -> bytes:
    if not isinstance(value, str) and (is_path(value) or is_uuid(value)):
        value = str(value)
    return str.encode(value, "utf-8", "surrogatepass")


def _integer(value: Any) -> bytes:
    if not isinstance(value, int):
        value = whole(value)  # A table with gaps gives its integers as floats.
    if value is None or isinstance(value, bool):
        raise TypeError
    return int(value + 2**63).to_bytes(8, "big")


def _real(value: Any) -> bytes:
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


def _moment(value: Any) -> bytes:
    moment = _as_datetime(value)
    epoch = datetime(1970, 1, 1, tzinfo=None if moment.utcoffset() is None else timezone.utc)
    return _integer((moment - epoch) // timedelta(microseconds=1))


_ENCODERS: dict[type, tuple[Callable[[Any], bytes], str]] = {
    str: (_string, "a string"),
    int: (_integer, "a whole number of at most 64 bits"),
    float: (_real, "a number"),
    bool: (_boolean, "true or false"),
    date: (lambda value: _as_datetime(value).toordinal().to_bytes(3, "big"), "a date, such as 2024-05-31"),
    datetime: (_moment, "a date and time, such as 2024-05-31T09:30:00"),
}
TYPES = {kind.__name__: kind for kind in _ENCODERS}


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


def accepts(kind: type, value: Any) -> bool:
    """Whether a filter of this type takes the value as it is."""
    try:
        encode_value("", kind, value)
    except InvalidArgument:
        return False
    return True


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def encode_row(declared: Mapping[str, type], document: Mapping[str, Any]) -> bytes:
    """A document's filter values. None, NaN, NaT, NA and an empty list all leave a key without any."""
    row = bytearray()
    for number, (key, kind) in enumerate(declared.items()):
        values = plain_value(key, document.get(key))
        for value in [plain_value(key, each) for each in values] if isinstance(values, LISTS) else [values]:
            if not is_missing(value):
                encoded = encode_value(key, kind, value)
                row += _varint(number) + _varint(len(encoded)) + encoded
    if len(row) > limits.FILTER_ROW_BYTES:
        raise InvalidArgument(f"its filter values take over {limits.FILTER_ROW_BYTES:,} bytes; keep fewer")
    return bytes(row)
