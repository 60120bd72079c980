"""Counts the hits of a batch of queries."""

from collections.abc import Iterable
from typing import Any

from ..query.request import Narrowing, Request
from ..query.terms import Query
from ..reader import Reader
from ..search.collectors import Count


def count_many(reader: Reader, queries: Iterable[Query], **options: Any) -> list[int]:
    """`reader.count` for each query. The options, which may be long, are checked and analysed only once."""
    return reader._collect(list(queries), Request.of(options, Narrowing), Count())
