"""Counts the hits of a batch of queries."""

from collections.abc import Iterable

from ..query.request import Request
from ..query.terms import Query
from ..reader import Reader
from ..search.collectors import count_for


def count_many(reader: Reader, queries: Iterable[Query], request: Request) -> list[int]:
    """`reader.count` for each query. The request's options, which may be long, are analysed only once."""
    return reader._collect(list(queries), request, count_for(request))
