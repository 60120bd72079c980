"""A search's options. Every front end takes its own from here."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypedDict

from ..analysis import Text
from ..arguments import whole_number
from ..errors import InvalidArgument
from ..schema.ids import Id, decode, encode_ids
from ..schema.where import Where
from .statistics import Statistics


class Ranking(TypedDict, total=False):
    """The options that change scores."""

    variant: str
    k1: float | None
    b: float | None
    delta: float
    statistics: Statistics | None


class Narrowing(TypedDict, total=False):
    """The options that change which documents are hits."""

    where: Where | None
    ids: Iterable[Id] | None
    match: str | int
    exclude: Text | None


class Options(Ranking, Narrowing, total=False):
    """All that `search` takes as `**options`."""


class Request(NamedTuple):
    """A search's options as one frozen value, which can be pickled and used any number of times.

    `index.search(query, **request.options())` runs it. `Reader.search` describes each option.
    """

    where: Where | None = None
    ids: tuple[str, ...] | None = None
    match: str | int = "any"
    exclude: Text | None = None
    variant: str = "bm25"
    k1: float | None = None
    b: float | None = None
    delta: float = 0.5
    statistics: Statistics | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any], allowed: type | None = None) -> "Request":
        """Checks what can be checked without an index, and reads a generator of ids to its end.

        `allowed` may be `Ranking` or `Narrowing`. Raises `TypeError` for any other option, and
        `InvalidArgument` for a wrong value.
        """
        names = (allowed or Options).__annotations__
        if unknown := options.keys() - names.keys():
            raise TypeError(f"there is no option {min(unknown)!r} here; use {', '.join(names)}")
        request = cls(**options)
        if request.statistics is not None and not isinstance(request.statistics, Statistics):
            raise InvalidArgument(f"statistics must come from statistics(query), not {request.statistics!r:.80}")
        if not isinstance(request.match, str):
            request = request._replace(match=whole_number("match", request.match, 1))
        elif request.match not in ("any", "all"):
            raise InvalidArgument(f'match must be "any", "all" or a least number of terms, not {request.match!r:.80}')
        return request if request.ids is None else among(request, request.ids)

    def options(self, allowed: type | None = None) -> dict[str, Any]:
        """Those of the `allowed` options that are not at their defaults, as keyword arguments."""
        given = {name: getattr(self, name) for name in (allowed or Options).__annotations__}
        return {name: value for name, value in given.items() if value is not self._field_defaults[name]}


def among(request: Request, ids: Id | Iterable[Id]) -> Request:
    """The same request, for these documents alone."""
    return request._replace(ids=tuple(map(decode, encode_ids(ids))))
