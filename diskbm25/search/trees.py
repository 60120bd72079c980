"""The path of a query that is more than a bag of terms: from its clauses to the kernel's tree."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ..analysis import Match, Tokens
from ..kernel.ranking.query import Query as KernelQuery
from ..kernel.ranking.tree import Tree
from ..kernel.ranking.weighing import weigh
from ..kernel.segments.predicate import Predicate
from ..query.building import TreeBuilder
from ..query.clauses import Boost, Clause, Juxtaposed, Part
from ..query.request import Request
from ..query.rewriting import Facts, expanded, terms_in
from ..query.statistics import Statistics
from ..query.terms import Bag, Query, weighted_texts
from ..query.tree import Branch, Leaf, Node, Test, Words, encode_term, leaves
from ..schema.filters import HasFilter
from ..schema.schema import Schema
from ..scoring import Formula
from ..storage.segment import View
from .facts import LocalFacts, SuppliedFacts
from .marking import tree_matches


class Analysed(NamedTuple):
    root: Branch
    filters: Mapping[str, bool]  # whether this index has each undeclared key that the syntax asked about


class Weighed(NamedTuple):
    """An alternative that the index has."""

    words: Words
    weight: float  # in the query
    idf: float


class Compiled(NamedTuple):
    query: KernelQuery
    tree: Tree
    leaves: list[tuple[Leaf, list[Weighed]]]  # in the kernel's order, if the tree is to be explained
    facts: Facts


class TreePlan:
    """What a plan needs for queries that are trees."""

    def __init__(self, schema: Schema, request: Request, formula: Formula) -> None:
        self._schema, self._request, self._formula = schema, request, formula
        for option in "typos", "prefix", "fields":
            if getattr(request, option):
                schema.require_positions(f"{option}=")
        self.weights = None if request.fields is None else schema.field_weights(request.fields)
        self._supplied = None if request.statistics is None else SuppliedFacts(request.statistics)

    def analyse(self, query: Query, has_filter: HasFilter) -> Analysed:
        asked: dict[str, bool] = {}

        def is_filter(key: str) -> bool:
            if key not in asked:
                asked[key] = has_filter(key)
            supplied = self._request.statistics
            return asked[key] if supplied is None else supplied.frequencies.get(("filter", key), 0) > 0

        exclusions = [] if self._request.exclude is None else [text for text, _ in _texts(self._request.exclude)]
        clause = query if query is None or isinstance(query, Clause) else self._clause(query, is_filter)
        return Analysed(TreeBuilder(self._schema, self._request).root(clause, exclusions), asked)

    def _clause(self, query: Bag, is_filter: HasFilter) -> Part:
        parts: list[Part] = []
        for text, weight in _texts(query):
            part: Part = text
            if self._request.syntax and isinstance(text, str):
                from ..query.syntax import parse

                part = parse(text, self._schema, is_filter)
            if weight != 1:
                part = Boost(part, weight)
            parts += part._arguments if isinstance(part, Juxtaposed) else [part]
        return Juxtaposed(*parts)

    def facts(self, view: View) -> Facts:
        return self._supplied or LocalFacts(view, self.weights)

    def statistics(self, view: View, analysed: Analysed) -> Statistics:
        """Gives this index's share of the statistics.

        Given the words of all shards, it also counts the terms that only the others led to.
        """
        local = LocalFacts(view, self.weights, gathering=True)
        asked = [leaf for leaf, _ in leaves(analysed.root)]
        own = expanded(asked, local)
        local.frequencies(terms_in(own if self._supplied is None else expanded(asked, self._supplied)))
        documents, total_length, counts = local.statistics()
        filters = {("filter", key): int(is_there) for key, is_there in analysed.filters.items()}
        return Statistics(documents, total_length, {**counts, **filters})

    def compile(self, view: View, root: Branch, explains: bool = False) -> Compiled:
        facts, indexed = self.facts(view), self._schema.settings.fields.values()
        scoring: list[bool] = []
        found: list[Leaf] = []
        shape = self._shape(root, True, found, scoring)
        found = expanded(found, facts)
        tree = Tree(list(map(_laid_out, found, scoring)), shape, indexed, self.weights or indexed, explains)
        query = KernelQuery(view.kernels, {}, (), tree)
        query.rank(self._formula, facts.documents, facts.total_length, None)
        weigh(query, self._frequencies(found, facts))
        explained = [_weighed(leaf, tree.idfs(number)) for number, leaf in enumerate(found)] if explains else []
        return Compiled(query, tree, explained, facts)

    def _shape(self, node: Node, scores: bool, found: list[Leaf], scoring: list[bool]) -> object:
        """The kernel's form of a node. Its leaves are added to `found`, and whether each scores to `scoring`."""
        if isinstance(node, Leaf):
            found.append(node)
            scoring.append(scores)
            return len(found) - 1
        if isinstance(node, Test):
            return self._schema.predicate(node.where)
        required, excluded, optional, least, extras = node
        for extra in extras if scores else ():
            self._shape(extra, True, found, scoring)
        return (
            required and [self._shape(child, scores, found, scoring) for child in required],
            excluded and [self._shape(child, False, found, scoring) for child in excluded],
            optional and [self._shape(child, scores, found, scoring) for child in optional],
            least,
        )

    def _frequencies(self, found: list[Leaf], facts: Facts) -> dict[bytes, int] | None:
        """Gives the terms' document frequencies, or None if they are this index's own, which the kernel counts."""
        if self._supplied is None and all(self.weights or ()):
            return None
        terms = terms_in(found)
        frequencies = facts.frequencies(terms)
        return {encode_term(term): frequencies[term] for term in terms}

    def marker(self, view: View, root: Branch) -> Callable[[str], Iterable[Match]]:
        scoring = expanded([leaf for leaf, scores in leaves(root) if scores], self.facts(view))
        return partial(tree_matches, self._schema.analyzer, root=Branch(extras=tuple(map(Leaf.spelled_out, scoring))))

    def split_filters(self, root: Branch) -> tuple[Branch, Predicate | None]:
        """Filters that every match must pass are better run as `where=` is, which can list the few that pass."""
        tests = root.required and [node.where for node in root.required if isinstance(node, Test)]
        if not tests:
            return root, None
        rest = tuple(node for node in root.required if not isinstance(node, Test))
        return root._replace(required=rest), self._schema.predicate({"$and": tests})


def scoring_only(root: Branch) -> Branch:
    """A tree that every document matches, with the score that it would have as a match of this one."""
    return Branch(extras=tuple(leaf for leaf, scores in leaves(root) if scores))


def _laid_out(leaf: Leaf, scores: bool) -> tuple[object, ...]:
    """Gives a leaf as the tuple that the kernel's `Tree` takes."""
    alternatives = [
        (tuple(map(encode_term, terms)), slop, weight) for (terms, slop), weight in leaf.alternatives.items()
    ]
    typed = () if leaf.typed is None else tuple(map(encode_term, leaf.typed.terms))
    if not leaf.found:
        return leaf.field, scores, alternatives, leaf.boost, typed
    return leaf.field, scores, alternatives, leaf.boost, typed, tuple(map(encode_term, leaf.lead)), leaf.found


def _weighed(leaf: Leaf, idfs: list[tuple[int, float]]) -> tuple[Leaf, list[Weighed]]:
    leaf = leaf.spelled_out()
    given = list(leaf.alternatives.items())
    return leaf, [Weighed(given[number][0], leaf.boost * given[number][1], idf) for number, idf in idfs]


def _texts(query: Bag) -> Iterator[tuple[str | Tokens, float]]:
    for text, weight in weighted_texts(query):
        parts: Sequence[str | Tokens] = [text] if isinstance(text, str | Tokens) else text
        yield from ((part, weight) for part in parts)
