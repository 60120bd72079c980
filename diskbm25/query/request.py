"""A search's options. Every front end takes its own from here."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain, islice
from typing import Any, NamedTuple, TypedDict

from .. import limits
from ..analysis import Text
from ..arguments import number_within, whole_number
from ..errors import InvalidArgument
from ..frozen import FrozenDict
from ..schema.ids import Id, decode, encode_ids
from ..schema.where import Where
from ..values import brief
from .statistics import Statistics


class Reading(TypedDict, total=False):
    """The options that change what a query's text stands for."""

    syntax: bool
    typos: bool
    prefix: bool
    fields: Iterable[str] | Mapping[str, float] | None
    synonyms: Mapping[str, str | Iterable[str]] | None


class Ranking(Reading, total=False):
    """The options that change scores."""

    variant: str
    k1: float | None
    b: float | None
    delta: float
    statistics: Statistics | None


class Narrowing(Reading, total=False):
    """The options that change which documents are hits."""

    where: Where | None
    ids: Iterable[Id] | None
    match: str | int
    exclude: Text | None


class Counting(Narrowing, total=False):
    """The options that change how many hits there are."""

    group_by: str | None


class Options(Ranking, Counting, total=False):
    """All that `search` takes as `**options`."""

    sort: str | Iterable[str] | None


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
    syntax: bool = False
    typos: bool = False
    prefix: bool = False
    fields: Mapping[str, float] | None = None
    synonyms: Mapping[str, Sequence[str]] | None = None
    sort: tuple[str, ...] | None = None
    group_by: str | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any], allowed: type | None = None) -> "Request":
        """Checks what can be checked without an index, and reads a generator of ids to its end.

        `allowed` may be a narrower group of them. Raises `TypeError` for any other option, and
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
        if request.fields is not None:
            request = request._replace(fields=_field_weights(request.fields))
        if request.synonyms is not None and not isinstance(request.synonyms, _Synonyms):
            request = request._replace(synonyms=_synonyms(request.synonyms))
        if request.sort is not None:
            request = request._replace(sort=_sort_keys(request.sort))
        if not isinstance(request.group_by, str | None):
            raise InvalidArgument(f'group_by takes one filter key, such as "path", not {brief(request.group_by)}')
        return request if request.ids is None else among(request, request.ids)

    def options(self, allowed: type | None = None) -> dict[str, Any]:
        """Those of the `allowed` options that are not at their defaults, as keyword arguments."""
        given = {name: getattr(self, name) for name in (allowed or Options).__annotations__}
        return {name: value for name, value in given.items() if value is not self._field_defaults[name]}


def is_literal(request: Request) -> bool:
    """Whether text stands for its own terms, in all fields, and for nothing else."""
    return not (request.syntax or request.typos or request.prefix or request.fields or request.synonyms)


def _sort_keys(sort: Any) -> tuple[str, ...] | None:
    is_one = isinstance(sort, str | Mapping | Set) or not isinstance(sort, Iterable)
    keys = (sort,) if is_one else tuple(islice(sort, limits.SORT_KEYS + 1))
    if not all(isinstance(key, str) for key in keys):
        raise InvalidArgument(f'sort takes filter keys in order, such as ["-year", "price"], not {brief(sort)}')
    if len(keys) > limits.SORT_KEYS:
        raise InvalidArgument(f"sort has over {limits.SORT_KEYS} keys; keep fewer")
    return keys or None


def _field_weights(fields: Any) -> Mapping[str, float]:
    names = [fields] if isinstance(fields, str) or not isinstance(fields, Iterable) else list(fields)
    if not all(isinstance(name, str) for name in names):
        raise InvalidArgument(f'fields takes names, or weights such as {{"title": 2, "text": 1}}, not {brief(fields)}')
    given = {name: fields[name] if isinstance(fields, Mapping) else 1 for name in names}
    weights = {
        name: weight and number_within(f"the weight of {name!r}", weight, *limits.QUERY_WEIGHTS)
        for name, weight in given.items()
    }
    if not any(weights.values()):
        raise InvalidArgument("fields leaves nothing to search; give at least one field a weight above 0")
    return FrozenDict({name: weight or 0 for name, weight in weights.items()})


class _Synonyms(FrozenDict[str, tuple[str, ...]]):
    """A table that has been checked, and so need not be again."""

    __slots__ = ()


def _synonyms(given: Any) -> _Synonyms:
    try:
        table = {key: (texts,) if isinstance(texts, str) else tuple(texts) for key, texts in given.items()}
        texts = [*table, *chain.from_iterable(table.values())]
        size = sum(map(str.__len__, texts))
    except (AttributeError, TypeError):
        raise InvalidArgument(
            f'synonyms maps text to a list, as {{"tv": ["television"]}} does, not {brief(given)}'
        ) from None
    if len(texts) > limits.SYNONYMS or size > 64 * limits.SYNONYMS:
        raise InvalidArgument(f"synonyms has over {limits.SYNONYMS:,} entries, or very long ones; keep fewer")
    return _Synonyms(table)


def among(request: Request, ids: Id | Iterable[Id]) -> Request:
    """The same request, for these documents alone."""
    return request._replace(ids=tuple(map(decode, encode_ids(ids))))
