"""Haystack's filters, with the meaning that its own `document_matches_filter` gives them."""

from dataclasses import fields
from datetime import datetime
from functools import partial
from typing import Any

from haystack import Document
from haystack.errors import FilterError
from haystack.utils.filters import document_matches_filter

from ... import Reader
from ..screening import (
    EVERYTHING,
    LIST,
    MAPPING,
    NEVER,
    NOTHING,
    NUMBER,
    STRING,
    TIME,
    TRUTH,
    UNKNOWN,
    Bounds,
    Screen,
    Stored,
    Where,
    all_of,
    any_of,
    by_kind,
    kind_of,
    one_of,
)
from .documents import time_of, to_document

Filters = dict[str, Any]
_ORDERS = {">": "$gt", ">=": "$gte", "<": "$lt", "<=": "$lte"}
_COMPARISONS = "==", "!=", "in", "not in", *_ORDERS
_ATTRIBUTES = {field.name for field in fields(Document)}


def screen(reader: Reader, filters: Filters | None) -> Screen:
    """Raises `FilterError` for a filter that is malformed, whatever documents there are."""
    return Screen(reader, _bounds(reader, filters) if filters else EVERYTHING, partial(_passes, filters or {}))


def _passes(filters: Filters, stored: Stored) -> bool:
    try:
        return document_matches_filter(filters, to_document(stored))
    except (FilterError, TypeError) as error:
        raise FilterError(f"the filter cannot compare a value of document {stored['id']!r}: {error}") from error


def _bounds(reader: Reader, filters: Filters) -> Bounds:
    keys = set(filters) if isinstance(filters, dict) else set()
    if keys >= {"field", "operator", "value"} and isinstance(filters["field"], str):
        return _comparison(reader, filters["field"], filters["operator"], filters["value"])
    if "field" in keys or not keys >= {"operator", "conditions"} or not isinstance(filters["conditions"], list | tuple):
        raise FilterError(
            f"a filter has a field, an operator and a value, or an operator and a list of conditions: {filters!r:.120}"
        )
    parts = [_bounds(reader, part) for part in filters["conditions"]]
    match filters["operator"]:
        case "AND":
            return all_of(parts)
        case "OR":
            return any_of(parts)
        case "NOT":
            return all_of(parts).negated()
    raise FilterError(f"{filters['operator']!r:.80} does not join conditions; use AND, OR or NOT")


def _comparison(reader: Reader, field: str, operator: str, operand: Any) -> Bounds:
    if operator not in _COMPARISONS:
        raise FilterError(f"{operator!r:.80} is not a comparison; use {', '.join(_COMPARISONS)}")
    if operator in ("in", "not in") and not isinstance(operand, list):
        raise FilterError(f"{operator!r} takes a list, not {operand!r:.80}")
    if operator in _ORDERS and isinstance(operand, list | str) and not time_of(operand):
        raise FilterError(f"{operator!r} takes a number or an ISO date such as 2024-05-31, not {operand!r:.80}")
    name = field if "." in field or field in _ATTRIBUTES else f"meta.{field}"
    if name != "id" and (not name.startswith("meta.") or name.endswith("*")):
        return UNKNOWN
    if operator in _ORDERS:
        return _ordered(reader, name, _ORDERS[operator], operand)
    equal = _among(reader, name, operand if operator in ("in", "not in") else [operand])
    return equal if operator in ("==", "in") else equal.negated()


def _ordered(reader: Reader, name: str, operator: str, operand: Any) -> Bounds:
    if time := time_of(operand):
        return by_kind(reader, name, {(TIME,): _timed(name, operator, time)})
    if kind_of(operand) == NUMBER:
        return by_kind(reader, name, {(NUMBER,): {name: {operator: operand}}})
    return NOTHING if operand is None else by_kind(reader, name, {})


def _among(reader: Reader, name: str, operands: list[Any]) -> Bounds:
    """The bounds of a test for equality with any of the operands. None stands for a missing value."""
    missing = any(each is None for each in operands)
    times = [time for time in map(time_of, operands) if time]
    plain = [each for each in operands if each is not None and not time_of(each)]
    if any(kind_of(each) not in (STRING, NUMBER, TRUTH) for each in plain):
        return by_kind(reader, name, {}, missing)
    zoned = [time for time in times if time.tzinfo]
    either = [{f"clock.{name}": {"$in": [time for time in times if not time.tzinfo]}}, _timed(name, "$in", zoned)]
    tests: dict[tuple[str, ...], Where] = {
        (STRING, NUMBER, TRUTH): one_of(name, plain) if plain else NEVER,
        (TIME,): {"$or": either} if times else NEVER,
        (LIST, MAPPING): NEVER,
    }
    return by_kind(reader, name, tests, missing)


def _timed(name: str, operator: str, operand: datetime | list[datetime]) -> Where:
    """Compares times as Haystack does: as instants if both have a zone, and otherwise by what their clocks show.

    If `operand` is a list, each of its times has a zone.
    """
    clock, instant = f"clock.{name}", f"instant.{name}"
    if isinstance(operand, datetime) and not operand.tzinfo:
        return {clock: {operator: operand}}
    bare = (
        [time.replace(tzinfo=None) for time in operand] if isinstance(operand, list) else operand.replace(tzinfo=None)
    )
    return {"$or": [{instant: {operator: operand}}, {instant: {"$exists": False}, clock: {operator: bare}}]}
