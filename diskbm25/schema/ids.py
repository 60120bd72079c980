"""Document ids, between users' values and stored bytes."""

import operator
from collections.abc import Iterable
from typing import Any

from ..errors import CorruptIndex, InvalidArgument
from ..values import brief, is_path, is_uuid, spelt, whole

Id = str | int
_FLOAT_BITS = {2: 11, 4: 24}  # The precision of NumPy's narrow floats, by their size in bytes.


def encode_id(id: Id) -> bytes:
    """Gives an id's bytes. An integer stands for its digits, and a UUID or a path for its text."""
    if isinstance(id, str):
        return id.encode("utf-8", "surrogatepass")
    if hasattr(id, "__index__") and not isinstance(id, bool):
        return b"%d" % operator.index(id)
    if is_uuid(id) or is_path(id):
        return encode_id(spelt(id))
    return b"%d" % _exact_integer(id)


def _exact_integer(id: Any) -> int:
    """A table with gaps gives its integers as floats. A large one may have been rounded from another id."""
    is_float = isinstance(id, float) or (getattr(id, "shape", None) == () and id.dtype.kind == "f")
    number = whole(float(id) if is_float else id)
    if number is None or number != id:
        raise InvalidArgument(f"an id is a string or an integer, not {brief(id)}")
    if is_float and abs(number) >> _FLOAT_BITS.get(getattr(id, "itemsize", 8), 53):
        raise InvalidArgument(f"the id {id} is a float too large to be exact; give ids as integers or strings")
    return number


def encode_ids(ids: Id | Iterable[Id]) -> list[bytes]:
    """Gives the bytes of each id. A lone id stands for itself, and not for its characters."""
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        return [encode_id(ids)]  # type: ignore[arg-type]
    return [encode_id(id) for id in ids]


def decode(stored: bytes) -> str:
    try:
        return stored.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        raise CorruptIndex("an id or a term is not text") from None
