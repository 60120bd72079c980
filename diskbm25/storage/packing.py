"""Users' values as msgpack, in such a way that whatever is packed comes back."""

from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import date, datetime, timedelta
from functools import partial
from importlib import import_module
from typing import Any

import msgpack

from .. import limits
from ..analysis import Tokens
from ..values import SCALARS, format_time, is_decimal, is_path, is_uuid, plain, spelt

_TOKENS, _TUPLE, _DATETIME, _DATE, _BIG_INTEGER, _SET, _PATH, _UUID, _DECIMAL, _TIMEDELTA = range(1, 11)
_CONTAINERS: dict[int, type] = {_TOKENS: Tokens, _TUPLE: tuple, _SET: frozenset}
_BASES: tuple[type, ...] = int, float, bytes, list
_LEAVES = SCALARS | {date, datetime}
_SEQUENCES = frozenset([list, tuple, Tokens])
_USUAL_DEPTH = 4
_SMALL_BUFFER = 1024
_MICROSECOND = timedelta(microseconds=1)

# The imports wait until a value needs them, so that a process that only searches starts quickly.
_PARSERS: dict[int, Callable[[str], Any]] = {
    _DATETIME: datetime.fromisoformat,
    _DATE: date.fromisoformat,
    _BIG_INTEGER: partial(int, base=16),
    _PATH: lambda text: import_module("pathlib").Path(text),
    _UUID: lambda text: import_module("uuid").UUID(text),
    _DECIMAL: lambda text: import_module("decimal").Decimal(text),
    _TIMEDELTA: lambda text: int(text) * _MICROSECOND,
}


class _Packer:
    def __init__(self) -> None:
        self._pack = _msgpack_packer().pack

    def pack(self, value: Any) -> bytes:
        """Raises TypeError, ValueError or RecursionError for what cannot be stored."""
        if type(value) is not dict or not _is_usual(value, _USUAL_DEPTH):
            _require_shallow(value)
        packed: bytes = self._pack(value)
        return packed


def new_packer() -> _Packer:
    """A packer is for one thread at a time."""
    return _Packer()


def _msgpack_packer() -> Any:
    return msgpack.Packer(default=_simplify, strict_types=True, unicode_errors="surrogatepass", buf_size=_SMALL_BUFFER)


def _is_usual(mapping: dict[Any, Any], levels: int) -> bool:
    """Whether it has only plain values, within so many levels of dicts and lists.

    Every document passes through here, so these are bare loops: a generator or a `map` takes twice as long.
    """
    for key, value in mapping.items():
        if type(key) is not str:
            return False
        if type(value) in _LEAVES:
            continue
        for item in value if type(value) in _SEQUENCES else (value,):
            if type(item) not in _LEAVES and not (type(item) is dict and levels and _is_usual(item, levels - 1)):
                return False
    return True


def _require_shallow(value: Any) -> None:
    """Packing recurses on the thread's own stack, so the depth is measured first, a level at a time."""
    level: Collection[Any] = [value]
    for _ in range(limits.STORED_DEPTH + 1):
        contents = [items for items in map(_contents, level) if items is not None]
        if not contents:
            return
        # A value that is in a level twice is kept once, or a list that holds itself twice would double each time.
        nested = (items for items in contents if not SCALARS.issuperset(map(type, items)))
        level = {id(item): item for items in nested for item in items if type(item) not in SCALARS}.values()
    raise ValueError(f"its values are nested over {limits.STORED_DEPTH} deep")


def _contents(value: Any) -> Collection[Any] | None:
    """What a container holds, or None for any other value."""
    value = plain(value)
    if isinstance(value, list | tuple | set | frozenset):
        return value
    return [*value, *value.values()] if isinstance(value, Mapping) else None


def _simplify(value: Any) -> Any:
    """Gives msgpack a value that it knows in place of one that it does not."""
    if (simpler := plain(value)) is not value:
        if type(simpler) in SCALARS:
            return simpler
        value = simpler
    for code, container in (*_CONTAINERS.items(), (_SET, set)):
        if isinstance(value, container):
            return msgpack.ExtType(code, _msgpack_packer().pack(list(value)))  # type: ignore[call-overload]
    if isinstance(value, str):
        return str.__str__(value)
    if type(value) is not int:  # msgpack asks about a true int only if it has over 64 bits.
        for base in _BASES:
            if isinstance(value, base):
                return base(value)
    if isinstance(value, Mapping):
        return dict(value)
    code, text = _spell(value)
    return msgpack.ExtType(code, text.encode("utf-8", "surrogatepass"))


def _spell(value: Any) -> tuple[int, str]:
    if isinstance(value, date):
        return _DATETIME if isinstance(value, datetime) else _DATE, format_time(value)
    if isinstance(value, timedelta):
        return _TIMEDELTA, str(value // _MICROSECOND)
    if isinstance(value, int):
        return _BIG_INTEGER, f"{value:x}"
    for code, test in (_PATH, is_path), (_UUID, is_uuid), (_DECIMAL, is_decimal):
        if test(value):
            return code, spelt(value)
    raise TypeError(f"a {type(value).__name__} cannot be stored")


def unpack(packed: bytes | memoryview) -> Any:
    """Reads a value of any depth."""
    try:
        return msgpack.unpackb(packed, ext_hook=_only_scalar, strict_map_key=False, unicode_errors="surrogatepass")
    except _HasContainer:
        return _unpack_containers(packed)


class _HasContainer(Exception):
    """Ends the one pass that is enough for most values."""


def _only_scalar(code: int, data: bytes) -> Any:
    if code in _CONTAINERS:
        raise _HasContainer
    return _scalar(code, data)


def _unpack_containers(packed: bytes | memoryview) -> Any:
    """Reads a value without recursion.

    A tuple, a set or `Tokens` is msgpack inside msgpack, and each call of its decoder takes 40 kB of the
    thread's stack, so those calls must not nest. A first pass lists the containers from the outside in. A second
    builds them from the inside out, and decodes again only those that hold others.
    """
    found: list[tuple[int, bytes | memoryview]] = [(0, packed)]
    note = partial(_note, found)
    values = [_decode(packed, note)]
    edges = [1, len(found)]  # The containers directly inside number n are those from edges[n] to edges[n + 1].
    while len(values) < len(found):
        values.append(_decode(found[len(values)][1], note))
        edges.append(len(found))
    for number in reversed(range(len(found))):
        code, data = found.pop()
        if inner := values[edges[number] : edges[number + 1]]:
            values[number] = _decode(data, partial(_fill, iter(inner)))
        if number:
            values[number] = _CONTAINERS[code](values[number])
    return values[0]


def _decode(packed: bytes | memoryview, extension: Callable[[int, bytes], Any]) -> Any:
    return msgpack.unpackb(packed, ext_hook=extension, strict_map_key=False, unicode_errors="surrogatepass")


def _note(found: list[tuple[int, bytes | memoryview]], code: int, data: bytes) -> Any:
    return found.append((code, data)) if code in _CONTAINERS else _scalar(code, data)


def _fill(inner: Iterator[Any], code: int, data: bytes) -> Any:
    return next(inner) if code in _CONTAINERS else _scalar(code, data)


def _scalar(code: int, data: bytes) -> Any:
    return _PARSERS[code](data.decode("utf-8", "surrogatepass")) if code in _PARSERS else msgpack.ExtType(code, data)
