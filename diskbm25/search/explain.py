"""Why a document scores what it does."""

from typing import NamedTuple

from ..kernel.segments.reader import SegmentReader
from ..query.terms import Weights, encode_terms
from ..query.tree import Branch
from ..schema.ids import decode
from ..storage.segment import View
from .lookup import place, statistics
from .plan import Plan
from .trees import Analysed, scoring_only


class TermShare(NamedTuple):
    """What one term of a query gives to a document's score.

    Attributes:
        term: The term, or of several alternatives the one that scored. A phrase is in quotes.
        weight: Its weight in the query.
        tf: Its frequency in the document. This is a whole number, unless `fields=` gives fractions.
        df: How many documents have it. For a phrase, this is the count of its rarest word.
        idf: Its inverse document frequency.
        share: Its part of the score.
    """

    term: str
    weight: float
    tf: float
    df: int
    idf: float
    share: float


class Explanation(NamedTuple):
    """A document's score, term by term.

    Attributes:
        id: The document's id.
        score: Its score, as a search gives it.
        length: Its length in terms, field weights counted.
        average_length: The average of that over all documents.
        documents: How many documents there are.
        terms: The share of each of the query's terms. They sum to the score within 1e-6.
    """

    id: str
    score: float
    length: float
    average_length: float
    documents: int
    terms: list[TermShare]


def explain(view: View, plan: Plan, query: Weights | Analysed, key: bytes) -> Explanation:
    """The score is the search's own. The shares are worked out apart, in doubles, and sum to it within 1e-6."""
    return _of_terms(view, plan, query, key) if isinstance(query, dict) else _of_tree(view, plan, query.root, key)


def _of_tree(view: View, plan: Plan, root: Branch, key: bytes) -> Explanation:
    position, number = place(view, key)
    query, tree, leaves, facts = plan.trees.compile(view, scoring_only(root), explains=True)
    scores, otherwise = plan.scores_of(view, query)
    length = _length(view, view.segments[position].reader(), number, plan.trees.weights)
    formula, average_length = plan.formula, facts.total_length / (facts.documents or 1)
    shares = []
    for (leaf, alternatives), (best, tf) in zip(leaves, tree.explanation(), strict=True):
        if not alternatives:
            shares.append(TermShare(str(leaf.typed or next(iter(leaf.alternatives), "")), leaf.boost, 0, 0, 0.0, 0.0))
            continue
        weightiest = max(alternatives, key=lambda each: each.weight * each.idf)
        words, weight, idf = alternatives[best] if tf else weightiest
        df = min(map(facts.frequencies(words.terms).__getitem__, words.terms))
        share = weight * idf * (formula.part(tf, length, average_length) - formula.floor)
        share += formula.floor * weightiest.weight * weightiest.idf
        shares.append(TermShare(str(words), weight, int(tf) if tf.is_integer() else tf, df, idf, share))
    id = decode(key)
    return Explanation(id, float(scores.get(id, otherwise)), length, average_length, facts.documents, shares)


def _length(view: View, reader: SegmentReader, number: int, weights: list[float] | None) -> float:
    if weights is None:
        return reader.length(number)
    lengths = reader.field_lengths([number]) or [reader.length(number) // sum(view.settings.fields.values())]
    return sum(weight * length for weight, length in zip(weights, lengths, strict=True))


def _of_terms(view: View, plan: Plan, terms: Weights, key: bytes) -> Explanation:
    position, number = place(view, key)
    id, reader, encoded = decode(key), view.segments[position].reader(), encode_terms(terms)
    scores, otherwise = plan.score(view, terms)
    documents, total_length, frequencies = plan.statistics or statistics(view, terms)
    length, average_length = reader.length(number), total_length / (documents or 1)
    shares = []
    for (term, weight), stored in zip(terms.items(), encoded, strict=True):
        df = frequencies[term]
        tf, idf = reader.frequency(stored, number), plan.formula.idf(documents, df) if df else 0.0
        shares.append(
            TermShare(term, weight, tf, df, idf, weight * idf * plan.formula.part(tf, length, average_length))
        )
    return Explanation(id, float(scores.get(id, otherwise)), length, average_length, documents, shares)
