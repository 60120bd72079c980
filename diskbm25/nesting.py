"""Dotted names, such as place.town, which reach into a record's nested mappings and through its lists.

Where a mapping has several keys that a name could go on by, the longest is taken, so a key that is spelt with dots
comes first. A record that is nested past the limit, as one that contains itself is, raises `InvalidArgument`.
"""

from collections.abc import Callable, Iterator, Mapping, Set
from typing import Any

from . import limits
from .errors import InvalidArgument
from .values import SCALARS, plain

LISTS = (list, tuple, range, Set)
_Outer = tuple[tuple[Mapping[str, Any], int], ...]  # These are mappings, each with where its keys start in a name.


def is_nested(name: str, rules: int) -> bool:
    """Whether the name may lead below a record's own keys. Under the first rules, a dot is a letter like any other."""
    return rules >= 2 and "." in name


def places(record: Mapping[str, Any], name: str, depth: int = 1) -> Iterator[tuple[Any, str]]:
    """Yields each mapping and key that the name leads to."""
    if name in record:
        yield record, name
        return
    cut = len(name)
    while (cut := name.rfind(".", 0, cut)) >= 0:
        if name[:cut] in record:
            for item, level in _unlisted(record[name[:cut]], depth + 1):
                if isinstance(item, Mapping):
                    yield from places(item, name[cut + 1 :], level)
            return


def values_at(record: Mapping[str, Any], name: str) -> list[Any]:
    """Gives the values at the name's `places`, in order."""
    return [holder[key] for holder, key in places(record, name)]


def value_at(record: Mapping[str, Any], name: str, rules: int) -> Any:
    """Gives what an index with these rules reads for a field, or None. Several values make one list."""
    if not is_nested(name, rules):
        return record.get(name)
    values = [value for value in values_at(record, name) if value is not None]
    if len(values) < 2:
        return values[0] if values else None
    items = [item for value in map(_plain, values) for item in (value if isinstance(value, list | tuple) else [value])]
    kinds = set(map(type, values))
    # Lists of tokens must stay tokens when they are joined.
    return kinds.pop()(items) if len(kinds) == 1 and isinstance(values[0], list) else items


def leaves(record: Mapping[str, Any], enters: Callable[[str], bool]) -> Iterator[tuple[str, Any]]:
    """Yields each plain value that is no list or mapping, with the name whose `places` hold it.

    `enters` is asked about each name on the way, and what lies at or below one that it declines is left out.
    """
    return _leaves(record, "", 1, (), enters)


def _leaves(
    mapping: Mapping[str, Any], prefix: str, depth: int, outer: _Outer, enters: Callable[[str], bool]
) -> Iterator[tuple[str, Any]]:
    inner = None
    for key, value in mapping.items():
        if not isinstance(key, str) or not enters(name := prefix + key) or (outer and _hidden(name, prefix, outer)):
            continue
        if type(value) in SCALARS:
            yield name, value
            continue
        for item, level in _unlisted(value, depth + 1):
            if not isinstance(item, Mapping):
                yield name, item
                continue
            if inner is None:
                has_dots = any(isinstance(each, str) and "." in each for each in mapping)
                inner = (*outer, (mapping, len(prefix))) if has_dots else outer
            yield from _leaves(item, name + ".", level, inner, enters)


def _hidden(name: str, prefix: str, outer: _Outer) -> bool:
    """Whether an outer mapping has a longer key that spells the name, or its start, and so comes first."""
    cut = len(name)
    while cut >= len(prefix):
        if any(name[start:cut] in mapping for mapping, start in outer):
            return True
        cut = name.rfind(".", 0, cut)
    return False


def _unlisted(value: Any, depth: int) -> Iterator[tuple[Any, int]]:
    """Yields the value or, if it is a list, all that is in it and in the lists in it, each with its level."""
    value = _plain(value)
    if depth > limits.STORED_DEPTH and isinstance(value, (Mapping, *LISTS)):
        raise InvalidArgument(f"it is nested over {limits.STORED_DEPTH} deep; flatten it")
    if isinstance(value, LISTS):
        for item in value:
            yield from _unlisted(item, depth + 1)
    else:
        yield value, depth


def _plain(value: Any) -> Any:
    try:
        return plain(value)
    except ValueError as error:
        raise InvalidArgument(str(error)) from None
