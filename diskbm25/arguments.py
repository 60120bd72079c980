"""Checks of the plain arguments that callers give."""

import operator
import os

from . import limits
from .errors import InvalidArgument

Path = str | os.PathLike[str]


def whole_number(name: str, value: int, least: int = 0) -> int:
    """Checks a count. One that is larger than any index could need is lowered, so that the kernel can take it."""
    if type(value) is int and least <= value <= limits.DOCUMENTS:
        return value
    if not hasattr(value, "__index__") or value < least:
        raise InvalidArgument(f"{name} must be a whole number, {least} or more, not {value!r:.80}")
    return min(operator.index(value), limits.DOCUMENTS)


def number_within(name: str, value: float, least: float, most: float) -> float:
    try:
        if least <= value <= most:
            return float(value)
    except TypeError:
        pass
    raise InvalidArgument(f"{name} must be a number from {least:g} to {most:g}, not {value!r:.80}")


def memory_bytes(memory_mb: float) -> float:
    return number_within("memory_mb", memory_mb, 1, 1 << 20) * 2**20
