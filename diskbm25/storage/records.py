"""An application's own named values, committed with its writes."""

from collections.abc import Iterator
from typing import Any

from .. import limits
from ..errors import InvalidArgument
from . import keys
from .environment import Environment, Pin
from .packing import new_packer, unpack


def pack_record(name: str, value: Any) -> tuple[bytes, bytes | None]:
    """Gives the record's key, and its sealed value or None to remove it."""
    key = keys.record_key(name)
    try:
        packed = new_packer().pack([name, value])
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidArgument(f"record {name!r:.80}: {error}; give plain lists, mappings and numbers") from None
    if len(packed) > limits.RECORD_BYTES:
        raise InvalidArgument(f"record {name!r:.80} is over {limits.RECORD_BYTES:,} bytes; split it")
    return key, None if value is None else keys.seal(key, packed)


def read_record(environment: Environment, name: str) -> Any:
    key = keys.record_key(name)
    value = environment.get(key)
    return None if value is None else unpack(keys.unseal(key, value))[1]


def read_records(environment: Environment, pin: Pin, prefix: str) -> Iterator[tuple[str, Any]]:
    for key, sealed in environment.values(pin, keys.record_prefix(prefix)):
        name, value = unpack(keys.unseal(key, sealed))
        if name.startswith(prefix):  # A key holds only the start of a long name.
            yield name, value
