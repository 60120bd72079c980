"""Fits the keys that a file brings to an index's settings, so that none of them gets the file refused."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from ...errors import InvalidArgument
from ...nesting import values_at
from ...schema.keys import FilterKeys
from ...schema.settings import RULES
from ..options import Options, Record


def fit_keys(keys: Mapping[str, Any], options: Options) -> Record:
    """Keeps each value as it is or else as text, and leaves it out if a filter or a field would refuse both."""
    filters = FilterKeys(options.filters, options.fields, RULES)
    fitted = {}
    for key, value in keys.items():
        for record in {key: value}, {key: _as_text(value)}:
            with suppress(InvalidArgument):
                filters.encode_row(record)
                if all(_is_text(each) for field in options.fields for each in values_at(record, field)):
                    fitted.update(record)
                    break
    return fitted


def _as_text(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_text(item) for item in value if item is not None]
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, date) else None if value is None else str(value)


def _is_text(value: Any) -> bool:
    return value is None or all(isinstance(item, str) for item in (value if isinstance(value, list) else [value]))
