"""Queries, judgments and runs as programs hold them, checked and brought to one form."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from math import isfinite
from numbers import Integral, Real
from typing import Any, TypeVar

from .. import InvalidArgument
from ..testsets.queries import Query

Queries = Iterable[Query] | Iterable[tuple[str, str]] | Mapping[str, str]
_Value = TypeVar("_Value")


def require_reader(reader: object) -> None:
    """Shards will do too, so the test is for what a reader can do."""
    if not hasattr(reader, "search_many"):
        raise InvalidArgument(f"give an open index, as from Index.open(path), not {reader!r:.80}")


def as_queries(queries: Queries) -> Iterator[Query]:
    advice = "give a mapping from ids to texts, pairs of an id and a text, or read_queries(path)"
    if isinstance(queries, str | bytes) or not isinstance(queries, Iterable):
        raise InvalidArgument(f"the queries cannot be {queries!r:.80}; {advice}")
    given: Iterable[Any] = queries.items() if isinstance(queries, Mapping) else queries
    for query in given:
        if isinstance(query, tuple | list) and not isinstance(query, Query) and len(query) == 2:
            query = Query(*query)
        elif not isinstance(query, Query) and not (hasattr(query, "id") and hasattr(query, "text")):
            raise InvalidArgument(f"a query cannot be {query!r:.80}; {advice}")
        yield query if isinstance(query.id, str) else Query(as_id(query.id), query.text)


def as_judgments(judgments: object) -> dict[str, dict[str, int]]:
    return _by_query(judgments, _grade, "judgments must be {query: {document: whole number}}, as from read_judgments")


def as_run(run: object) -> dict[str, dict[str, float]]:
    return _by_query(run, _score, "a run must be {query: {document: score}}, as from read_run")


def as_id(id: object) -> str:
    if not isinstance(id, str | Integral):
        raise InvalidArgument(f"an id is a string or a whole number, not {id!r:.80}")
    return str(id)


def _by_query(given: object, read: Callable[[Any], _Value | None], rule: str) -> dict[str, dict[str, _Value]]:
    if not isinstance(given, Mapping):
        raise InvalidArgument(f"{rule}, not {given!r:.80}")
    table: dict[str, dict[str, _Value]] = {}
    for query, values in given.items():
        if not isinstance(values, Mapping):
            raise InvalidArgument(f"{rule}, but query {query!r:.80} has {values!r:.80}")
        row = table.setdefault(as_id(query), {})
        for document, value in values.items():
            if (checked := read(value)) is None:
                raise InvalidArgument(f"{rule}, but query {query!r:.80} has {value!r:.80} for {document!r:.80}")
            row[document if type(document) is str else as_id(document)] = checked
    return table


def _grade(value: Any) -> int | None:
    return int(value) if _score(value) is not None and value == int(value) else None


def _score(value: Any) -> float | None:
    return float(value) if isinstance(value, float | int | Real) and isfinite(value) else None
