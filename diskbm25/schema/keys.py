"""Which of an index's filters a name falls under, and a document's values for them all as one row of bytes."""

from collections.abc import Container, Mapping
from typing import Any

from .. import limits
from ..errors import InvalidArgument
from ..nesting import LISTS, is_nested, leaves, values_at
from ..values import brief, is_missing
from .filters import ANY, encode_value, plain_value, varint
from .untyped import encode_name, encode_untyped


def is_pattern(key: str, kind: object) -> bool:
    """Whether a filter stands for many names. With a type other than `any`, a star is a letter like any other."""
    return kind is ANY and (key == "*" or key.endswith(".*"))


class FilterKeys:
    """An index's filters, each numbered by its place in `declared`."""

    def __init__(self, declared: Mapping[str, Any], fields: Container[str], rules: int) -> None:
        self.declared, self._fields = declared, fields
        self.numbers = {key: number for number, key in enumerate(declared)}
        self._typed = [
            (varint(self.numbers[key]), key, kind, is_nested(key, rules))
            for key, kind in declared.items()
            if kind is not ANY
        ]
        untyped = [key for key, kind in declared.items() if kind is ANY]
        prefixes = (key[:-1] for key in untyped if is_pattern(key, ANY))
        self._prefixes = tuple(sorted(prefixes, key=len, reverse=True))
        # A walk of a document must enter these names to reach all of those filters.
        self._paths = {*untyped, *(key[:at] for key in untyped for at, mark in enumerate(key) if mark == ".")}

    def covering(self, name: str) -> str | None:
        """Gives the key of the name's filter: the name if it is declared, or else the longest pattern that fits."""
        if name in self.declared:
            return name
        for prefix in self._prefixes:
            if name.startswith(prefix) and (prefix or name not in self._fields):
                return prefix + "*"
        return None

    def encode_row(self, document: Mapping[str, Any]) -> bytes:
        """Gives a document's filter values. None, NaN, NaT, NA and an empty list all leave a key without any."""
        row = bytearray()
        for number, key, kind, nested in self._typed:
            for given in values_at(document, key) if nested else (document.get(key),):
                values = plain_value(key, given)
                for value in [plain_value(key, each) for each in values] if isinstance(values, LISTS) else [values]:
                    if not is_missing(value):
                        encoded = encode_value(key, kind, value)
                        row += number + varint(len(encoded)) + encoded
        if self._paths:
            self._add_untyped(row, document)
        if len(row) > limits.FILTER_ROW_BYTES:
            raise InvalidArgument(f"its filter values take over {limits.FILTER_ROW_BYTES:,} bytes; keep fewer")
        return bytes(row)

    def _add_untyped(self, row: bytearray, document: Mapping[str, Any]) -> None:
        """Stops as soon as the row is too long."""
        entered: set[str] = set()

        def enters(name: str) -> bool:
            if name not in self._paths and not name.startswith(self._prefixes):
                return False
            entered.add(name)
            if len(entered) > limits.FILTER_NAMES:
                raise InvalidArgument(
                    f"it has over {limits.FILTER_NAMES:,} keys under filters of type any; narrow their patterns"
                )
            if len(name) > limits.FILTER_NAME_CHARACTERS:
                raise InvalidArgument(
                    f"the filter name {brief(name)} has over {limits.FILTER_NAME_CHARACTERS:,} characters; shorten it"
                )
            return True

        for name, value in leaves(document, enters):
            key = self.covering(name)
            if key is None or self.declared[key] is not ANY or is_missing(value):
                continue
            if (encoded := encode_untyped(name, value)) is not None:
                encoded = encode_name(name) + encoded
                row += varint(self.numbers[key]) + varint(len(encoded)) + encoded
                if len(row) > limits.FILTER_ROW_BYTES:
                    return
