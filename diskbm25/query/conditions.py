"""Reads the syntax's `key:value` and `key:>=value` as filters."""

from contextlib import suppress
from typing import Any

from ..errors import InvalidArgument
from ..schema.cells import cell_reader
from ..schema.filters import ANY, HasFilter, Where, accepts
from ..schema.schema import Schema

OPERATORS = {">=": "$gte", "<=": "$lte", ">": "$gt", "<": "$lt"}


def condition(
    schema: Schema, has_filter: HasFilter, key: str, operator: str, value: str, is_quoted: bool
) -> Where | None:
    """Gives None if the key is no filter, or the value is not of its type."""
    kind = schema.filter_type(key)
    if kind is None or (test := _test(kind, operator, value, is_quoted)) is None:
        return None
    try:
        schema.predicate({key: test})
    except InvalidArgument:
        return None
    return {key: test} if key in schema.settings.filters or has_filter(key) else None


def _test(kind: Any, operator: str, value: str, is_quoted: bool) -> Any:
    if kind in (str, ANY) and not (operator or is_quoted) and value.endswith("*"):
        return {"$prefix": value[:-1]}
    if kind is ANY and not is_quoted:
        readings = _untyped(value)
    else:
        readings = [value] if kind in (str, ANY) else _typed(kind, value)
    if not readings:
        return None
    if operator:
        return {OPERATORS[operator]: readings[0]}
    return readings[0] if len(readings) == 1 else {"$in": readings}


def _untyped(value: str) -> list[Any]:
    """Under `any`, documents may hold 7 or "7", and whoever types it means both."""
    truths = _typed(bool, value) if value.lower() in ("true", "false") else []
    return [*(_typed(int, value) or _typed(float, value) or truths), value]


def _typed(kind: type, value: str) -> list[Any]:
    with suppress(ValueError):
        if accepts(kind, read := cell_reader(kind, None, None, decimal_commas=False)(value)):
            return [read]
    return []
