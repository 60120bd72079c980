"""Reads the query syntax into clauses."""

from collections.abc import Callable

from ..schema.schema import Schema
from .clauses import Clause


def parse(text: str, schema: Schema, has_filter: Callable[[str], bool]) -> Clause:
    """`has_filter` tells whether a live document has a key that only a pattern such as `meta.*` covers."""
    raise NotImplementedError
