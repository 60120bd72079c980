"""Pseudo-relevance feedback by RM3: a query gains the terms that are likeliest in its own best hits."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from .. import limits
from ..errors import CorruptIndex, InvalidArgument
from ..nesting import value_at
from ..query.request import Expanded, Options, Request
from ..query.statistics import Statistics
from ..query.terms import Query, Weights, clamp_weight
from ..query.tree import Branch, Leaf, Node, Words, leaves
from .collectors import TopK
from .facts import LocalFacts
from .hits import Hits

if TYPE_CHECKING:
    from ..schema.filters import HasFilter
    from ..schema.schema import Schema
    from ..storage.segment import View
    from .plan import Plan, Prepared

Counts = Mapping[str, float]
_COMMON = 10  # A term in over a tenth of the documents says little of a topic. This is Anserini's cut.
_DOCUMENTS_PER_ROUND = 1000  # This bounds how many documents' terms are in memory at once.
_CANDIDATES_PER_TERM = 8  # Among so many candidates, one is nearly always not common.


class Shard(Protocol):
    """What feedback reads of a snapshot."""

    @property
    def _schema(self) -> Schema: ...
    def _reading(self) -> AbstractContextManager[View]: ...
    def __contains__(self, id: str) -> bool: ...
    def get(self, id: str) -> dict[str, Any] | None: ...
    def term_counts(self, id: str) -> dict[str, int]: ...


class Corpus(NamedTuple):
    """One commit of an index, or of each of several shards."""

    rank: Callable[[list[Query], Request, TopK], list[Hits]]
    ask: Callable[[Callable[[Shard], Any]], list[Any]]  # gives each shard's answer


def expand(corpus: Corpus, queries: list[Query], request: Request) -> list[Expanded]:
    """Runs the first pass, which has the search's own options, save those that put its hits in another order."""
    _check(queries, request)
    first = second_pass(request)._replace(sort=None, group_by=None)
    ranked = corpus.rank(queries, first, TopK(request.feedback_documents))
    size = max(1, _DOCUMENTS_PER_ROUND // request.feedback_documents)
    batches = (_added_terms(corpus, ranked[at : at + size], request) for at in range(0, len(ranked), size))
    added = (terms for batch in batches for terms in batch)
    return [Expanded(query, terms, request.feedback_weight) for query, terms in zip(queries, added, strict=True)]


def second_pass(request: Request) -> Request:
    """The options that the expanded queries are searched with."""
    return Request(**request.options(Options))


def _check(queries: list[Query], request: Request) -> None:
    if request.statistics is not None:
        raise InvalidArgument("statistics cannot cover the terms that feedback will add; search the indexes as Shards")
    if any(query is None for query in queries):
        raise InvalidArgument("feedback reads a query's best hits; give a query, or leave feedback out")


# Choosing the terms


def _added_terms(corpus: Corpus, ranked: list[Hits], request: Request) -> list[Weights]:
    ids = list({hit.id for hits in ranked for hit in hits if hit.score > 0})
    parts = corpus.ask(partial(_term_counts, ids=ids, fields=request.fields))
    counts = {id: terms for part in parts for id, terms in part.items()}
    if len(counts) < len(ids):  # Both passes read one snapshot, so no hit can have been deleted since.
        raise CorruptIndex("a hit cannot be found by its id")
    models = [_relevance_model((hit.score, counts[hit.id]) for hit in hits if hit.score > 0) for hits in ranked]
    chosen = zip(models, _uncommon(corpus, models, request), strict=True)
    return [_normalised({term: model[term] for term in terms}) for model, terms in chosen]


def _relevance_model(documents: Iterable[tuple[float, Counts]]) -> Weights:
    """Each term's part of a document, times the document's score, summed. The likeliest come first; ties go by term."""
    model: Weights = defaultdict(float)
    for score, counts in documents:
        length = sum(counts.values())
        for term, count in counts.items():
            model[term] += score * (count / length)
    return dict(sorted(model.items(), key=lambda item: (-item[1], item[0])))


def _uncommon(corpus: Corpus, models: list[Weights], request: Request) -> list[list[str]]:
    """The first terms of each model that are not common. Frequencies are fetched only as far down as is needed."""
    wanted, chosen = request.feedback_terms, [list[str]() for _ in models]
    candidates: list[Iterator[str]] = list(map(iter, models))
    size = _CANDIDATES_PER_TERM * wanted
    while True:
        drawn = [list(islice(rest, size * (len(kept) < wanted))) for rest, kept in zip(candidates, chosen, strict=True)]
        if not any(drawn):
            return [kept[:wanted] for kept in chosen]
        question = partial(_frequencies, terms=list(set().union(*drawn)), fields=request.fields)
        documents, _, frequencies = sum(corpus.ask(question), Statistics(0, 0, {}))
        most = max(documents // _COMMON, request.feedback_documents)  # A small index would otherwise have no terms.
        for kept, terms in zip(chosen, drawn, strict=True):
            kept += (term for term in terms if frequencies[term] <= most)
        size *= 2


def _normalised(weights: Weights) -> Weights:
    total = sum(weights.values())
    return {term: weight / total for term, weight in weights.items()}


def _term_counts(shard: Shard, ids: list[str], fields: Mapping[str, float] | None) -> dict[str, Counts]:
    """Counts the terms of those documents that the shard has, as an index with these field weights would."""
    schema = shard._schema
    if (weights := _field_weights(schema, fields)) is None:
        return {id: shard.term_counts(id) for id in ids if id in shard}
    if not schema.settings.store:
        raise InvalidArgument("feedback with fields= needs stored documents, which this index lacks; leave out one")
    return {id: _counts_in_fields(schema, weights, document) for id in ids if (document := shard.get(id)) is not None}


def _field_weights(schema: Schema, fields: Mapping[str, float] | None) -> list[float] | None:
    """Gives the search's field weights, or None if they are the index's own."""
    return None if fields is None else schema.field_weights(fields)


def _counts_in_fields(schema: Schema, weights: list[float], document: Mapping[str, Any]) -> Counts:
    counts: Weights = defaultdict(float)
    for name, weight in zip(schema.settings.fields, weights, strict=True):
        for term in schema.analyzer.field_terms(value_at(document, name, schema.settings.rules)) if weight else ():
            counts[term] += weight
    return counts


def _frequencies(shard: Shard, terms: list[str], fields: Mapping[str, float] | None) -> Statistics:
    weights = _field_weights(shard._schema, fields)
    with shard._reading() as view:
        facts = LocalFacts(view, weights)
        facts.frequencies(terms)
        return facts.statistics()


# Searching with them


def prepare_expanded(plan: Plan, expanded: Expanded, has_filter: HasFilter, needs_one_word: bool) -> Prepared:
    """Prepares the original query, scaled down, with the added terms beside it.

    The query's total weight stays what it was, so its scores stay on the scale of a search without feedback.
    """
    query, weight = expanded.query, expanded.weight
    # A bag of terms cannot tell those that `match=` counts from those that only score.
    prepare = plan.prepare if needs_one_word or not weight else plan.trees.analyse
    prepared = prepare(query, has_filter)
    if not weight:
        return prepared
    if isinstance(prepared, dict):
        terms = {term: clamp_weight(own * (1 - weight)) for term, own in prepared.items()}
        for term, added in _weighed(expanded, sum(prepared.values())).items():
            terms[term] = terms.get(term, 0) + added
        if len(terms) > limits.QUERY_TERMS:
            raise InvalidArgument(f"with feedback, the query has over {limits.QUERY_TERMS:,} terms; shorten it")
        return terms
    total = sum(leaf.boost for leaf, scores in leaves(prepared.root) if scores)
    words = {Words((term,)): boost for term, boost in _weighed(expanded, total).items()}
    new = tuple(Leaf({word: 1}, word, boost=boost) for word, boost in words.items())
    root = _scaled_branch(prepared.root, 1 - weight)
    if needs_one_word and _takes_any_word(root):
        return prepared._replace(root=root._replace(optional=root.optional + new))
    return prepared._replace(root=root._replace(extras=root.extras + new))


def _weighed(expanded: Expanded, total: float) -> Weights:
    return {term: clamp_weight(total * expanded.weight * share) for term, share in expanded.terms.items()}


def _scaled(node: Node, factor: float) -> Node:
    if isinstance(node, Leaf):
        return node._replace(boost=clamp_weight(node.boost * factor))
    return _scaled_branch(node, factor) if isinstance(node, Branch) else node


def _scaled_branch(branch: Branch, factor: float) -> Branch:
    required, optional, extras = (
        tuple(_scaled(node, factor) for node in nodes) for nodes in (branch.required, branch.optional, branch.extras)
    )
    return branch._replace(required=required, optional=optional, extras=extras)


def _takes_any_word(root: Branch) -> bool:
    """Whether one plain word is enough for a hit, apart from the root's filters and exclusions.

    If so, an added term is enough too. Otherwise the added terms only score.
    """
    needs_words = any(scores for node in root.required for _, scores in leaves(node))
    return not needs_words and _has_plain_word(root._replace(required=(), excluded=()))


def _has_plain_word(node: Node) -> bool:
    if isinstance(node, Branch):
        return node.least == 1 and not (node.required or node.excluded) and any(map(_has_plain_word, node.optional))
    if not isinstance(node, Leaf) or node.field >= 0 or node.lead:
        return False
    return node.expansion is not None or not all(words.needs_positions for words in node.alternatives)
