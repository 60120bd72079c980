"""Document ids, between users' values and stored bytes."""

import operator
from collections.abc import Iterable

from .errors import CorruptIndex, InvalidArgument

Id = str | int


def encode_id(id: Id) -> bytes:
    if isinstance(id, str):
        return id.encode("utf-8", "surrogatepass")
    if isinstance(id, bool) or not hasattr(id, "__index__"):
        raise InvalidArgument(f"an id is a string or an integer, not {id!r:.80}")
    return b"%d" % operator.index(id)


def encode_ids(ids: Id | Iterable[Id]) -> list[bytes]:
    """A lone id stands for itself, not for its characters."""
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        return [encode_id(ids)]  # type: ignore[arg-type]
    return [encode_id(id) for id in ids]


def decode(stored: bytes) -> str:
    try:
        return stored.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        raise CorruptIndex("an id or a term is not text") from None
