"""Analyses a query's clauses into a tree. It reads no index, so the application's analyzer can run here."""

from collections.abc import Iterator, Sequence

from ..analysis import Tokens
from ..errors import InvalidArgument
from ..schema.schema import Schema
from .budget import Budget
from .clauses import And, AnyOf, Boost, Field, Filter, Fuzzy, Juxtaposed, Not, Or, Part, Phrase, Prefix, Required
from .leaves import LeafBuilder, Place, merged
from .request import Request
from .terms import clamp_weight
from .tree import NOTHING, Branch, Leaf, Node, Test, branch

_TOP = Place()


class TreeBuilder:
    """Builds one query's tree. A clause with no terms gives None, and is dropped."""

    def __init__(self, schema: Schema, request: Request) -> None:
        self._schema, self._match, self._budget = schema, request.match, Budget()
        self._leaves = LeafBuilder(schema, request, self._budget)

    def root(self, query: Part | None, exclusions: Sequence[str | Tokens]) -> Branch:
        """Builds the whole tree. A query of None matches every document. `match=` applies only at the root."""
        root = Branch() if query is None else self._top(query)
        if not exclusions:
            return root
        literal = LeafBuilder(self._schema, Request(), self._budget)  # `exclude=` has no typos, prefix or synonyms.
        excluded = (node for text in exclusions if (node := literal.exclusion(text, _TOP)) is not None)
        return root._replace(excluded=(*root.excluded, *excluded))

    def _top(self, query: Part) -> Branch:
        """Builds the root. A lone phrase, prefix or fuzzy word is common, so it is spared a `Juxtaposed` around it."""
        parts = query._arguments if isinstance(query, Juxtaposed) else (query,)
        if len(parts) == 1 and self._match == "any" and isinstance(parts[0], (Phrase, Prefix, Fuzzy)):
            built = self._node(parts[0], _TOP)
        else:
            top = query if isinstance(query, (Juxtaposed, Or, And)) else Juxtaposed(query)
            built = self._node(top, _TOP, self._match)
        return NOTHING if built is None else built if isinstance(built, Branch) else Branch((), (), (built,), 1)

    def _node(self, clause: Part, place: Place, match: str | int = "any") -> Node | None:
        place = Place(place.field, place.boost, place.depth + 1, place.is_last, place.is_excluded)
        self._budget.spend(1, place.depth)
        if isinstance(clause, str | Tokens):
            if place.is_excluded:
                return self._leaves.exclusion(clause, place)
            return branch(*self._leaves.text(clause, place))
        arguments = clause._arguments
        match clause:
            case Phrase():
                return self._leaves.phrase(*arguments, place=place)
            case Prefix():
                return self._leaves.prefix(*arguments, place=place)
            case Fuzzy():
                return self._leaves.fuzzy(*arguments, place=place)
            case AnyOf():
                return self._leaves.any_of(arguments, place)
            case Juxtaposed():
                return self._juxtaposed(arguments, place, match)
            case Or():
                return branch(self._nodes(arguments, place), match=match)
            case And():
                return branch(required=self._nodes(arguments, place), match=match)
            case Not():
                return branch(excluded=self._nodes(arguments, place._replace(is_excluded=True)))
            case Field():
                return self._node(arguments[1], place._replace(field=self._schema.field_number(arguments[0])))
            case Boost():
                return self._node(arguments[0], _boosted(place, arguments[1]))
            case Required():
                return self._node(arguments[0], place)
            case Filter():
                return Test(*arguments)
        raise InvalidArgument(f"{type(clause).__name__} is not a kind of clause")

    def _nodes(self, clauses: Sequence[Part], place: Place) -> list[Node]:
        nodes = (self._node(clause, within) for clause, within in _placed(clauses, place))
        return [node for node in nodes if node is not None]

    def _juxtaposed(self, clauses: Sequence[Part], place: Place, match: str | int) -> Node | None:
        optional: list[Node] = []
        extras: list[Leaf] = []
        required: list[Node] = []
        tests: list[Node] = []
        for clause, within in _placed(clauses, place):
            text, boost = clause._arguments if isinstance(clause, Boost) else (clause, 1)
            if isinstance(text, str | Tokens) and not place.is_excluded:
                words, others = self._leaves.text(text, _boosted(within, boost))
                optional += words
                extras += others
            elif (node := self._node(clause, within)) is None:
                continue
            elif isinstance(clause, Not | Filter):
                tests.append(node)
            else:
                (required if isinstance(clause, Required) else optional).append(node)
        return branch(merged(optional), extras, required=required, tests=tests, match=match)


def _placed(clauses: Sequence[Part], place: Place) -> Iterator[tuple[Part, Place]]:
    """Pairs each clause with its place. Only the last of them can end the query."""
    earlier = Place(place.field, place.boost, place.depth, False, place.is_excluded)
    return ((clause, place if number == len(clauses) else earlier) for number, clause in enumerate(clauses, 1))


def _boosted(place: Place, factor: float) -> Place:
    """Nested boosts multiply, so their product is kept within the range of a query's weights."""
    return place if factor == 1 else place._replace(boost=clamp_weight(place.boost * factor))
