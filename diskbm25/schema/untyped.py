"""The values of filters of type `any`, as bytes.

Many names share one such filter, so each value starts with its name, and then a byte for its kind. The values of one
name and kind thus lie together, in their order.
"""

import math
from datetime import date, datetime
from typing import Any

from ..errors import InvalidArgument
from ..values import brief, is_decimal, is_path, is_uuid, whole
from .filters import decode_real, decode_value, encode_moment, encode_real, encode_string, varint

TRUTH, NUMBER, MOMENT, STRING = b"b", b"n", b"p", b"s"


def encode_name(name: str) -> bytes:
    spelt = encode_string(name)
    return varint(len(spelt)) + spelt


def encode_untyped(name: str, value: Any) -> bytes | None:
    """Gives a plain value's kind and bytes, or None if it is of no kind that can be compared."""
    if isinstance(value, str):
        return STRING + encode_string(value)
    if isinstance(value, bool):
        return TRUTH + bytes([value])
    if isinstance(value, int | float) or is_decimal(value):
        try:
            return NUMBER + _number(value)
        except (TypeError, ValueError, OverflowError):
            raise InvalidArgument(f"filter {name!r} takes numbers within a float's range, not {brief(value)}") from None
    if isinstance(value, date):
        return MOMENT + encode_moment(value)
    return STRING + encode_string(value) if is_path(value) or is_uuid(value) else None


def decode_untyped(encoded: bytes) -> Any:
    """Undoes `encode_untyped`. A whole number comes back as an int, and a date as its midnight."""
    kind, value = encoded[:1], encoded[1:]
    if kind != NUMBER:
        return decode_value({TRUTH: bool, MOMENT: datetime, STRING: str}[kind], value)
    floor = decode_real(value[:8])
    return int(floor) + int.from_bytes(value[9:], "big") if floor.is_integer() else floor


def _number(value: Any) -> bytes:
    """Gives the greatest float that is not above the number, and then what a large integer has beyond that."""
    integer = value if isinstance(value, int) else whole(value)
    if integer is None:
        return encode_real(value)
    floor = float(integer)
    if floor > integer:
        floor = math.nextafter(floor, -math.inf)
    rest = integer - int(floor)
    size = (rest.bit_length() + 7) // 8
    return encode_real(floor) + (bytes([size]) + rest.to_bytes(size, "big") if rest else b"")
