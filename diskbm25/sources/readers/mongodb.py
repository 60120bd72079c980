"""Turns the wrapped values of MongoDB's Extended JSON, such as {"$oid": "..."}, into plain ones."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import Any

from ...values import parse_time
from ..options import Record

WRAPPER_START = '"$'  # JSON without this has no wrapped value, and need not be walked.
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def unwrap(record: Record) -> None:
    """Replaces the record's wrapped values in place, at any depth."""
    pending: list[Any] = [record]
    while pending:
        holder = pending.pop()
        for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if isinstance(value, dict):
                value = holder[key] = _plain(value)
            if isinstance(value, dict | list):
                pending.append(value)


def _plain(wrapper: dict[str, Any]) -> Any:
    """A mapping that only resembles a wrapper stays as it is."""
    with suppress(KeyError, TypeError, ValueError, ArithmeticError):
        if len(wrapper) == 1:
            [(name, value)] = wrapper.items()
            return _READERS[name](value) if name in _READERS else wrapper
        if wrapper.keys() == {"$binary", "$type"}:  # Tools before version 4.2 write this form.
            return _binary({"base64": wrapper["$binary"], "subType": wrapper["$type"]})
    return wrapper


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _date(value: Any) -> datetime | int:
    """A time that Python cannot represent stays a count of milliseconds."""
    if isinstance(value, str):
        return parse_time(value)
    milliseconds = int(value["$numberLong"] if isinstance(value, dict) else value)
    with suppress(OverflowError):
        return _EPOCH + timedelta(milliseconds=milliseconds)
    return milliseconds


def _decimal(value: Any) -> Any:
    from decimal import Decimal

    return Decimal(_text(value))


def _binary(value: Any) -> bytes | str:
    from base64 import b64decode
    from uuid import UUID

    content = b64decode(value["base64"], validate=True)
    return str(UUID(bytes=content)) if int(value["subType"], 16) in (3, 4) and len(content) == 16 else content


_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["$oid", "$uuid", "$symbol", "$code"], _text),
    **dict.fromkeys(["$numberInt", "$numberLong"], lambda value: int(_text(value))),
    "$numberDouble": lambda value: float(_text(value)),
    "$numberDecimal": _decimal,
    "$date": _date,
    "$timestamp": lambda value: {"t": value["t"], "i": value["i"]},
    "$regularExpression": lambda value: {"pattern": value["pattern"], "options": value["options"]},
    "$binary": _binary,
    "$undefined": lambda _: None,
}
