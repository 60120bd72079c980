"""An application's own named values, committed with its writes."""

from collections.abc import Iterator
from typing import Any

from .. import limits
from ..errors import InvalidArgument
from . import keys
from .environment import Environment
from .packing import new_packer, unpack

_A_READ = 256


def pack_record(name: str, value: Any) -> tuple[bytes, bytes | None]:
    """Its key, and its value or None to remove it."""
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


def read_records(environment: Environment, source: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """`source` is a pin. It is left between batches, since the caller's code runs there."""
    start = wanted = keys.record_prefix(prefix)
    while True:
        with source:
            batch = environment.scan(start, wanted, _A_READ)
            found = [unpack(keys.unseal(key, environment.get(key))) for key in batch]
        yield from ((name, value) for name, value in found if name.startswith(prefix))
        if len(batch) < _A_READ:
            return
        start = batch[-1] + b"\0"
