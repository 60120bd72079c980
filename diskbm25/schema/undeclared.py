"""The error for a filter that an index lacks, which says how to add it."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime
from typing import Any

from .. import limits
from ..errors import InvalidArgument
from ..nesting import LISTS
from ..spelling import reindex_command
from ..values import brief
from .filters import ANY, TYPES, written_date
from .settings import Settings


def undeclared(path: str, settings: Settings, key: object, test: object, option: str | None = None) -> InvalidArgument:
    """Makes the error for a key that is no filter. `option` names what asked for the key, if that was not `where`."""
    if key in settings.fields and settings.filters.get("*") is ANY:
        cause = f"{brief(key)} is not a declared filter, and * leaves it out because it is searched"
    elif settings.filters:
        known = ", ".join(f"{name} ({kind.__name__})" for name, kind in settings.filters.items())
        cause = f"{brief(key)} is not a declared filter; use {known}{'' if option else ', $and, $or or $not'}"
    else:
        cause = f"this index has no filters, so {brief(key)} cannot be {'used' if option else 'tested'}"
    cause = f"{option} takes filter keys, and {cause}" if option else cause
    if not isinstance(key, str) or not 0 < len(key) <= limits.FILTER_NAME_CHARACTERS or key.startswith("$"):
        return InvalidArgument(cause)
    filters = {**settings.filters, key: ANY if key.endswith("*") else _likely_type(test)}
    argument = f"filters={ {name: kind.__name__ for name, kind in filters.items()}!r}"
    if filters[key] is int:
        cause += ". Its type may be int, or float if any of its values has a fraction"
    if not settings.store:
        return InvalidArgument(
            f"{cause}. The index was created with store=False, so to add it, build the index again from the "
            f"original files, with {argument}"
        )
    command = reindex_command(path, filters=filters)
    return InvalidArgument(f"{cause}. To add it, run `{command}`, or call index.reindex({argument})")


def _likely_type(test: object) -> Any:
    kinds = set(_kinds(test, limits.FILTER_DEPTH))
    if kinds in ({int, float}, {date, datetime}):
        return float if float in kinds else datetime
    return kinds.pop() if len(kinds) == 1 and kinds <= set(TYPES.values()) else ANY


def _kinds(test: object, depth: int) -> Iterator[type]:
    """Yields the types of a test's operands. A string that spells a date counts as one."""
    if isinstance(test, Mapping) and depth:
        for operator, operand in test.items():
            if operator == "$prefix":
                yield str
            elif operator != "$exists":
                yield from _kinds(operand, depth - 1)
        return
    for value, _ in zip(test if isinstance(test, LISTS) else [test], range(limits.FILTER_VALUES), strict=False):
        if value is not None:
            yield type(written_date(value) or value)
