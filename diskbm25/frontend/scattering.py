"""Puts one question to an index, or to each of several shards where it is."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from ..reader import Reader

_Answer = TypeVar("_Answer")


class _Sharded(Protocol):
    def _ask(self, question: Callable[[Reader], _Answer]) -> list[_Answer]: ...


def ask_each(reader: Reader | _Sharded, question: Callable[[Reader], _Answer]) -> list[_Answer]:
    """The answers, in shard order. The question and its answer must pickle, since they may go to a cluster."""
    return [question(reader)] if isinstance(reader, Reader) else reader._ask(question)
