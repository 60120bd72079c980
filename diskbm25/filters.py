"""Filter values as bytes that sort as the values do, and `where=` as ranges of such bytes."""

import struct
from collections.abc import Callable, Iterable, Mapping, Set
from datetime import date, datetime, timedelta, timezone
from typing import Any

from . import limits
from .errors import InvalidArgument
from .kernel.segments.predicate import Predicate
from .values import brief, is_decimal, is_missing, is_path, is_uuid, parse_time, plain, whole

Where = Mapping[str, Any]
_Tree = tuple[object, object]
_LISTS = (list, tuple, range, Set)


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


def _plain(key: str, value: Any) -> Any:
    try:
        return plain(value)
    except ValueError as error:
        raise InvalidArgument(f"filter {key!r}: {error}") from None


def _encode(key: str, kind: type, value: Any) -> bytes:
    encode, expected = _ENCODERS[kind]
    try:
        return encode(plain(value))
    except (TypeError, ValueError, OverflowError):
        raise InvalidArgument(f"filter {key!r} takes {expected}, not {brief(value)}") from None


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def encode_row(declared: Mapping[str, type], document: Mapping[str, Any]) -> bytes:
    """A document's filter values. None, NaN, NaT, NA and an empty list all leave a key without any."""
    row = bytearray()
    for number, (key, kind) in enumerate(declared.items()):
        values = _plain(key, document.get(key))
        for value in [_plain(key, each) for each in values] if isinstance(values, _LISTS) else [values]:
            if not is_missing(value):
                encoded = _encode(key, kind, value)
                row += _varint(number) + _varint(len(encoded)) + encoded
    if len(row) > limits.FILTER_ROW_BYTES:
        raise InvalidArgument(f"its filter values take over {limits.FILTER_ROW_BYTES:,} bytes; keep fewer")
    return bytes(row)


def compile_where(declared: Mapping[str, type], where: Where) -> Predicate:
    if not declared:
        raise InvalidArgument(
            f"this index was created with no filters, so {brief(where)} cannot be tested; "
            'rebuild it with some, such as filters={"year": int}'
        )
    return Predicate(_Compiler(declared).clauses(where, depth=1))


def tests_nothing(where: Where) -> bool:
    """Whether a valid filter is empty, or as good as empty through $and and $or."""
    joins = {"$and": all, "$or": any}
    return not where or all(key in joins and joins[key](map(tests_nothing, parts)) for key, parts in where.items())


class _Compiler:
    """Makes the kernel's tree. A value followed by a zero byte is the least that sorts after it."""

    OPERATORS = ("$eq", "$ne", "$in", "$nin", "$gt", "$gte", "$lt", "$lte", "$exists")

    def __init__(self, declared: Mapping[str, type]) -> None:
        self.declared = declared
        self.conditions = self.values = 0

    def clauses(self, where: Where, depth: int) -> _Tree:
        if not isinstance(where, Mapping):
            raise InvalidArgument(f'a filter is a mapping, such as {{"year": 2020}}, not {brief(where)}')
        if depth > limits.FILTER_DEPTH:
            raise InvalidArgument(f"the filter is nested over {limits.FILTER_DEPTH} deep; flatten it")
        self.spend(conditions=not where)
        return "all", [self.clause(key, test, depth) for key, test in where.items()]

    def clause(self, key: str, test: Any, depth: int) -> _Tree:
        if key in ("$and", "$or"):
            if not isinstance(test, list | tuple) or not test:
                raise InvalidArgument(f"{key} takes a list of one or more filters, not {brief(test)}")
            return "all" if key == "$and" else "any", [self.clauses(part, depth + 1) for part in test]
        if key not in self.declared:
            allowed = ", ".join(f"{name} ({kind.__name__})" for name, kind in self.declared.items())
            raise InvalidArgument(f"{key!r:.80} is not a declared filter; use {allowed}, $and or $or")
        if isinstance(test, _LISTS):
            raise InvalidArgument(f'filter {key!r} takes one value; for any of several, use {{"$in": {brief(test)}}}')
        tests = test if isinstance(test, Mapping) and test else {"$eq": test}
        return "all", [self.condition(key, operator, operand) for operator, operand in tests.items()]

    def condition(self, key: str, operator: str, operand: Any) -> _Tree:
        self.spend(conditions=1)
        number = list(self.declared).index(key)
        if operator not in self.OPERATORS:
            raise InvalidArgument(f"{operator!r:.80} is not an operator; use {', '.join(self.OPERATORS)}")
        if operator == "$exists":
            if not isinstance(operand, bool):
                raise InvalidArgument(f"$exists takes true or false, not {brief(operand)}")
            return "all" if operand else "none", [(number, [b""])]
        if operator in ("$eq", "$ne", "$in", "$nin"):
            values = [operand] if operator in ("$eq", "$ne") else _plain(key, operand)
            if not isinstance(values, _LISTS):
                raise InvalidArgument(f"{operator} takes a list, not {brief(operand)}")
            self.spend(values=len(values))
            return "any" if operator in ("$eq", "$in") else "none", self.one_of(key, number, values)
        edge = _encode(key, self.declared[key], operand) + (b"\0" if operator in ("$gt", "$lte") else b"")
        return number, [edge] if operator in ("$gt", "$gte") else [b"", edge]

    def one_of(self, key: str, number: int, given: Iterable[Any]) -> list[_Tree]:
        """None, NaT or NA among the values stands for having no value."""
        values = [_plain(key, value) for value in given]
        encoded = sorted({_encode(key, self.declared[key], value) for value in values if value is not None})
        tests: list[_Tree] = [(number, [edge for value in encoded for edge in (value, value + b"\0")])]
        if any(value is None for value in values):
            tests.append(("none", [(number, [b""])]))
        return tests

    def spend(self, conditions: int = 0, values: int = 0) -> None:
        self.conditions += conditions
        self.values += values
        if self.conditions > limits.FILTER_CONDITIONS:
            raise InvalidArgument(f"the filter has over {limits.FILTER_CONDITIONS:,} conditions; use $in")
        if self.values > limits.FILTER_VALUES:
            raise InvalidArgument(f"the filter has over {limits.FILTER_VALUES:,} values; use a range, or ids=")
