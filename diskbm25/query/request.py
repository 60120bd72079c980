"""A search's options. Every front end takes its own from here."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import chain, islice
from typing import Any, NamedTuple, TypedDict

from .. import limits
from ..analysis import Text
from ..arguments import number_within, whole_number
from ..errors import InvalidArgument
from ..frozen import FrozenDict
from ..schema.filters import Where
from ..schema.ids import Id, decode, encode_ids
from ..values import brief
from .clauses import Clause
from .statistics import Statistics
from .terms import Query


class Reading(TypedDict, total=False):
    """The options that change what a query's text stands for. `Reader.search` describes each.

    They are `syntax`, `typos`, `prefix`, `fields` and `synonyms`.
    """

    syntax: bool
    typos: bool
    prefix: bool
    fields: Iterable[str] | Mapping[str, float] | None
    synonyms: Mapping[str, str | Iterable[str]] | None


class Ranking(Reading, total=False):
    """The options that change scores: those of `Reading`, and `variant`, `k1`, `b`, `delta` and `statistics`."""

    variant: str
    k1: float | None
    b: float | None
    delta: float
    statistics: Statistics | None


class Narrowing(Reading, total=False):
    """The options that decide what matches: those of `Reading`, and `where`, `ids`, `match` and `exclude`."""

    where: Where | None
    ids: Iterable[Id] | None
    match: str | int
    exclude: Text | None


class Counting(Narrowing, total=False):
    """The options that change how many hits there are: those of `Narrowing`, and `group_by`."""

    group_by: str | None


class Options(Ranking, Counting, total=False):
    """The options that choose, score and order hits in one pass: those of `Ranking` and `Counting`, and `sort`."""

    sort: str | Iterable[str] | None


class Searching(Options, total=False):
    """All that `search` takes as `**options`: those of `Options`, and `feedback` with its three settings."""

    feedback: bool
    feedback_documents: int
    feedback_terms: int
    feedback_weight: float


class Request(NamedTuple):
    """A search's options as one frozen value, which can be pickled and used any number of times.

    Make one with `Request.of`, and run it with `index.search(query, **request.options())`.

    `Reader.search` describes its fields: `where`, `ids`, `match`, `exclude`, `variant`, `k1`, `b`, `delta`,
    `statistics`, `syntax`, `typos`, `prefix`, `fields`, `synonyms`, `sort`, `group_by`, `feedback`,
    `feedback_documents`, `feedback_terms` and `feedback_weight`.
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
    feedback: bool = False
    feedback_documents: int = 10
    feedback_terms: int = 10
    feedback_weight: float = 0.5

    @classmethod
    def of(cls, options: Mapping[str, Any], allowed: type | None = None) -> "Request":
        """Make a request, checking all that can be checked without an index.

        Args:
            options: A search's options by name. A generator of ids is read to its end.
            allowed: The group of options to accept, such as `Ranking`. By default all are accepted.

        Raises:
            TypeError: An option is not in that group.
            InvalidArgument: An option's value is wrong.
        """
        names, checked = (allowed or Searching).__annotations__, list(_DEFAULTS)
        for name, value in options.items():
            if name not in names:
                raise _unknown(name, names)
            place = _PLACES[name]
            checked[place] = _CHECKS[name](value) if name in _CHECKS and value is not checked[place] else value
            if place > _FEEDBACK and checked[place] != _DEFAULTS[place] and not options.get("feedback"):
                raise InvalidArgument(f"{name} has no effect by itself; turn feedback on")
        return tuple.__new__(cls, checked)

    def options(self, allowed: type | None = None) -> dict[str, Any]:
        """Return the options that are not at their defaults, as keyword arguments.

        Args:
            allowed: The group of options to give, such as `Ranking`. By default all are given.
        """
        given = {name: getattr(self, name) for name in (allowed or Searching).__annotations__}
        return {name: value for name, value in given.items() if value is not self._field_defaults[name]}


class Expanded(Clause):
    """A query with the terms that feedback adds, as `Reader.expand` gives it. It serves wherever a whole query does.

    Args:
        query: The original query.
        terms: The added terms, each with its share, from 0 to 1, of `weight`.
        weight: The part of the query's total weight that they take, from 0 to 1.

    Raises:
        InvalidArgument: The query is already expanded, a number is out of range, or there are too many terms.
    """

    __slots__ = ()

    def __init__(self, query: Query, terms: Mapping[str, float], weight: float) -> None:
        if isinstance(query, Expanded):
            raise InvalidArgument("the query has had its feedback already; search it without feedback")
        is_valid = isinstance(terms, Mapping) and all(isinstance(term, str) for term in terms)
        if not is_valid or len(terms) > limits.FEEDBACK_TERMS:
            raise InvalidArgument(f"terms maps up to {limits.FEEDBACK_TERMS:,} terms to shares, not {brief(terms)}")
        shares = {term: number_within("a term's share", share, 0, 1) for term, share in terms.items()}
        super().__init__(query, shares, number_within("weight", weight, 0, 1))

    @property
    def query(self) -> Query:
        """The query as it was given."""
        query: Query = self._arguments[0]
        return query

    @property
    def terms(self) -> dict[str, float]:
        """The added terms, as `analyze` gives them, each with its share of `weight`. The greatest comes first."""
        return dict(self._arguments[1])

    @property
    def weight(self) -> float:
        """The part of the query's total weight that the added terms take. It is 0 if there are none."""
        return float(self._arguments[2]) if self._arguments[1] else 0.0


def is_literal(request: Request) -> bool:
    """Whether text stands for its own terms, in all fields, and for nothing else."""
    return not (request.syntax or request.typos or request.prefix or request.fields or request.synonyms)


def sets_formula(request: Request) -> bool:
    """Whether the request sets any of `variant`, `k1`, `b` and `delta`."""
    return request[_FORMULA] != _DEFAULTS[_FORMULA]


def _unknown(name: str, names: Iterable[str]) -> TypeError:
    if name in Request._fields[_FEEDBACK:]:
        return TypeError(f"there is no option {name!r} here; expand(query) gives a query with its feedback")
    return TypeError(f"there is no option {name!r} here; use {', '.join(names)}")


def _feedback(feedback: Any) -> bool:
    if feedback not in (True, False, None):
        raise InvalidArgument(f"feedback is True or False, not {brief(feedback)}; its settings are options beside it")
    return bool(feedback)


def _count_up_to(name: str, most: int, given: Any) -> int:
    if (count := whole_number(name, given, 1)) > most:
        raise InvalidArgument(f"{name} is at most {most:,}, not {brief(given)}")
    return count


def _statistics(statistics: Any) -> Statistics:
    if not isinstance(statistics, Statistics):
        raise InvalidArgument(f"statistics must come from statistics(query), not {statistics!r:.80}")
    return statistics


def _match(match: Any) -> str | int:
    if not isinstance(match, str):
        return whole_number("match", match, 1)
    if match not in ("any", "all"):
        raise InvalidArgument(f'match must be "any", "all" or a least number of terms, not {match!r:.80}')
    return match


def _group_key(key: Any) -> str:
    if not isinstance(key, str):
        raise InvalidArgument(f'group_by takes one filter key, such as "path", not {brief(key)}')
    return key


def _sort_keys(sort: Any) -> tuple[str, ...] | None:
    if isinstance(sort, str):
        return (sort,)
    is_one = isinstance(sort, Mapping | Set) or not isinstance(sort, Iterable)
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
    if isinstance(given, _Synonyms):
        return given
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


def _ids(ids: Id | Iterable[Id]) -> tuple[str, ...]:
    return tuple(map(decode, encode_ids(ids)))


def among(request: Request, ids: Id | Iterable[Id]) -> Request:
    """Returns the same request, narrowed to these documents."""
    return request._replace(ids=_ids(ids))


_DEFAULTS = Request()
_PLACES = {name: place for place, name in enumerate(Request._fields)}
_FORMULA = slice(_PLACES["variant"], _PLACES["delta"] + 1)
_FEEDBACK = _PLACES["feedback"]  # The fields of `Request` after this one are feedback's settings.
_CHECKS: dict[str, Callable[[Any], Any]] = {
    "feedback": _feedback,
    "feedback_documents": lambda given: _count_up_to("feedback_documents", limits.FEEDBACK_DOCUMENTS, given),
    "feedback_terms": lambda given: _count_up_to("feedback_terms", limits.FEEDBACK_TERMS, given),
    "feedback_weight": lambda given: number_within("feedback_weight", given, 0, 1),
    "fields": _field_weights,
    "group_by": _group_key,
    "ids": _ids,
    "match": _match,
    "sort": _sort_keys,
    "statistics": _statistics,
    "synonyms": _synonyms,
}
