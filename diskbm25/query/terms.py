"""From a query as users give it to its distinct terms and their weights."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeGuard

from .. import limits
from ..analysis import Analyzer, Kind, Text, Tokens, TokenWeights
from ..arguments import number_within
from ..errors import InvalidArgument
from .clauses import Clause

Bag = Text | Mapping[str, float]
Query = Bag | Clause | None
Weights = dict[str, float]
_SHORT_QUERY = 1024  # A query of up to so many characters takes a quicker path.


class LonePhrase(NamedTuple):
    """A query that is one phrase and nothing else."""

    terms: Sequence[str | bytes]
    slop: int


def query_list(queries: Iterable[Query]) -> list[Query]:
    if isinstance(queries, str | Tokens | Mapping) or not isinstance(queries, Iterable):
        raise InvalidArgument("search_many takes a list of queries; use search for one")
    return list(queries)


def is_bag(query: Query) -> TypeGuard[Bag]:
    """Whether the query is a bag of words: texts, perhaps with weights, and not a clause or None."""
    return query is not None and not isinstance(query, Clause)


def has_pairs(analyzer: Analyzer, query: Bag) -> bool:
    """Whether a valid query has a run of unspaced text, or a compound, whose terms do not all count as words."""
    parts = (part for text, _ in weighted_texts(query) if not isinstance(text, Tokens) for part in _listed(text))
    doubtful = (part for part in parts if analyzer.cased or not part.isascii())
    return any(token.kind in (Kind.PAIR, Kind.WHOLE) for part in doubtful for token in analyzer.tokens(part))


def _listed(text: Text) -> Iterable[str]:
    return [text] if isinstance(text, str) else text


def query_terms(analyzer: Analyzer, query: Bag) -> Weights:
    """Gives a query's distinct terms with their weights. A repeated term counts each time."""
    weights: Weights = {}
    if (type(query) is str or type(query) is Tokens) and len(query) <= _SHORT_QUERY:
        if type(query) is Tokens:
            _check(query)
        for term in analyzer.terms(query):
            weights[term] = weights.get(term, 0) + 1
        if len(weights) <= limits.QUERY_TERMS:
            return weights
    return _weigh(analyzer, query)


def _weigh(analyzer: Analyzer, query: Bag) -> Weights:
    """Takes the terms one at a time, so that a query with too many is refused before they are all made."""
    weights: Weights = {}
    for text, weight in weighted_texts(query):
        for term in analyzer.stream(text):
            weights[term] = weights.get(term, 0) + weight
            if len(weights) > limits.QUERY_TERMS:
                raise InvalidArgument(f"the query has over {limits.QUERY_TERMS:,} distinct terms; shorten it")
    return weights


def weighted_texts(query: Bag) -> Iterator[tuple[Text, float]]:
    _check(query)
    if not isinstance(query, Mapping):
        yield query, 1
        return
    for text, weight in query.items():
        checked = 0.0 if weight == 0 else number_within("a weight other than 0", weight, *limits.QUERY_WEIGHTS)
        yield Tokens([text]) if isinstance(query, TokenWeights) else text, checked


def clamp_weight(weight: float) -> float:
    """Brings a weight, unless it is 0, within the range that a query's weights may have."""
    least, most = limits.QUERY_WEIGHTS
    return weight and min(max(weight, least), most)


def _check(query: Bag) -> None:
    parts = [query] if isinstance(query, str) else query
    try:
        if not isinstance(parts, list | tuple | Mapping):
            raise TypeError
        size = sum(map(str.__len__, parts))
    except TypeError:
        raise InvalidArgument(
            f"a query is a string, a list of them, a mapping from them to weights or a clause, not {query!r:.80}"
        ) from None
    if max(size, len(parts)) > limits.QUERY_CHARACTERS:
        raise InvalidArgument(f"the query has over {limits.QUERY_CHARACTERS:,} characters; shorten it")


def encode_terms(terms: Weights) -> list[bytes]:
    return [term.encode("utf-8", "surrogatepass") for term in terms]
