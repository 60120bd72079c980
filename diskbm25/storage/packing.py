"""Users' values as msgpack, in such a way that whatever is packed comes back."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

import msgpack

from ..analysis import Tokens

_TOKENS, _TUPLE, _DATETIME, _DATE, _BIG_INTEGER, _SET = range(1, 7)
_CONTAINERS: dict[int, type] = {_TOKENS: Tokens, _TUPLE: tuple, _SET: frozenset}
_BASES: tuple[type, ...] = int, float, bytes, list
_SMALL_BUFFER = 1024


def new_packer() -> Any:
    """`pack` raises TypeError, ValueError or RecursionError for what it cannot store. One a thread."""
    return msgpack.Packer(default=_simplify, strict_types=True, unicode_errors="surrogatepass", buf_size=_SMALL_BUFFER)


def unpack(packed: bytes | memoryview) -> Any:
    return msgpack.unpackb(packed, ext_hook=_restore, strict_map_key=False, unicode_errors="surrogatepass")


def _simplify(value: Any) -> Any:
    for code, container in (*_CONTAINERS.items(), (_SET, set)):
        if isinstance(value, container):
            return msgpack.ExtType(code, new_packer().pack(list(value)))  # type: ignore[call-overload]
    if isinstance(value, date):
        return msgpack.ExtType(_DATETIME if isinstance(value, datetime) else _DATE, _iso(value))
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays
        plain = value.tolist()
        return _simplify(plain) if isinstance(plain, date) else plain
    if type(value) is int:
        return msgpack.ExtType(_BIG_INTEGER, b"%x" % value)
    if isinstance(value, str):
        return str.__str__(value)
    for base in _BASES:
        if isinstance(value, base):
            return base(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} cannot be stored")


def _iso(value: date) -> bytes:
    """By the standard class: a subclass may write what that cannot read."""
    return (datetime.isoformat(value) if isinstance(value, datetime) else date.isoformat(value)).encode()


def _restore(code: int, data: bytes) -> Any:
    if code in _CONTAINERS:
        return _CONTAINERS[code](unpack(data))
    if code in (_DATETIME, _DATE):
        return (datetime if code == _DATETIME else date).fromisoformat(data.decode())
    return int(data, 16) if code == _BIG_INTEGER else msgpack.ExtType(code, data)
