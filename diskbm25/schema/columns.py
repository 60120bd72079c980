"""The values that documents have under one name, as ranges of the bytes that a filter stores."""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, time
from itertools import pairwise
from typing import Any, NamedTuple

from ..errors import CorruptIndex, InvalidArgument
from ..values import brief
from .filters import ANY, decode_value, encode_string, encode_value, plain_value, written_date
from .keys import FilterKeys, is_pattern
from .untyped import STRING, decode_untyped, encode_name, encode_untyped

Test = tuple[int, list[bytes]]  # A filter's number, and the edges that open and close ranges of its values in turn.
_PAST = b"\xff"  # This sorts after every byte of UTF-8, and after every kind of untyped value.


class Span(NamedTuple):
    """An operand's bytes, between the edges of all the values that it compares with. No `end` leaves them open."""

    start: bytes
    value: bytes
    end: list[bytes]


class Column:
    """A name that is tested, sorted or counted by, and where its values lie among those of its filter."""

    def __init__(self, name: str, number: int, kind: Any) -> None:
        self.name, self.number, self.kind = name, number, kind
        self.head = encode_name(name) if kind is ANY else b""

    def has_value(self) -> Test:
        return self.number, [self.head, self.head + _PAST] if self.kind is ANY else [b""]

    def has_prefix(self, prefix: object) -> Test:
        if self.kind not in (str, ANY):
            raise InvalidArgument(f"$prefix tests strings, and filter {self.name!r} is of type {self.kind.__name__}")
        if not isinstance(prefix, str):
            raise InvalidArgument(f"$prefix takes a string, not {brief(prefix)}")
        start = (self.head + STRING if self.kind is ANY else b"") + encode_string(prefix)
        return self.number, [start, start + _PAST]

    def spans(self, operand: Any) -> list[Span]:
        """JSON has no dates, so under `any` a string that spells one is compared with dates as well."""
        if self.kind is not ANY:
            return [Span(b"", encode_value(self.name, self.kind, operand), [])]
        value = plain_value(self.name, operand)
        return [self._span(value), self._span(moment)] if (moment := written_date(value)) else [self._span(value)]

    def _span(self, value: Any) -> Span:
        encoded, head = encode_untyped(self.name, value), self.head
        if encoded is None:
            raise InvalidArgument(
                f"filter {self.name!r} takes a string, a number, a date, or true or false, not {brief(value)}"
            )
        return Span(head + encoded[:1], head + encoded, [head + bytes([encoded[0] + 1])])

    def edges(self, given: Sequence[Any]) -> list[bytes]:
        """Gives the edges of ranges without the head, as a rising run for each kind of value that they compare with.

        A last edge of None or infinity is past every value.
        """
        is_open = given[-1] is None or given[-1] == math.inf
        runs = [
            [span.value.removeprefix(self.head) for span in spans]
            for spans in zip(*map(self.spans, given[:-1] if is_open else given), strict=False)
        ]
        is_mixed = self.kind is ANY and len({edge[0] for edge in runs[0]}) > 1
        runs = [run for run in runs if all(lower < upper for lower, upper in pairwise(run))]
        if is_mixed or not runs:
            raise InvalidArgument(f"the edges of {self.name!r} must rise, and be of one kind, unlike {brief(given)}")
        for run in runs if is_open else ():
            run.append(bytes([run[0][0] + 1]) if self.kind is ANY else _PAST * 9)
        return [edge for run in sorted(runs) for edge in run]

    def decode(self, encoded: Iterable[bytes]) -> list[Any]:
        """Gives the values that are stored so, after the head. Under `any`, times that are all midnight are dates."""
        try:
            if self.kind is str:
                return [value.decode("utf-8", "surrogatepass") for value in encoded]
            if self.kind is not ANY:
                return [decode_value(self.kind, value) for value in encoded]
            values = list(map(decode_untyped, encoded))
        except (ValueError, OverflowError, KeyError):
            raise CorruptIndex(f"a value of filter {self.name!r} is not of its type") from None
        if any(isinstance(value, datetime) and value.time() != time.min for value in values):
            return values
        return [value.date() if isinstance(value, datetime) else value for value in values]

    @property
    def for_kernel(self) -> tuple[int, bytes]:
        return self.number, self.head


def find_column(keys: FilterKeys, name: object, undeclared: Callable[[], InvalidArgument]) -> Column:
    if not isinstance(name, str) or name.startswith("$") or (key := keys.covering(name)) is None:
        raise undeclared()
    if is_pattern(name, keys.declared[key]):
        raise InvalidArgument(f"{brief(name)} is a pattern; use one of its keys, such as {brief(name[:-1] + 'x')}")
    return Column(name, keys.numbers[key], keys.declared[key])
