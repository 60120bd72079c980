"""Why a document scores what it does."""

from typing import NamedTuple

from ..query.terms import Weights, encode_terms
from ..schema.ids import decode
from ..storage.segment import View
from .lookup import place, statistics
from .plan import Plan


class TermShare(NamedTuple):
    term: str
    weight: float  # in the query
    tf: int
    df: int
    idf: float
    share: float  # of the score


class Explanation(NamedTuple):
    id: str
    score: float
    length: int
    average_length: float
    documents: int
    terms: list[TermShare]


def explain(view: View, plan: Plan, terms: Weights, key: bytes) -> Explanation:
    """The score is the search's own. The shares are worked out apart, in doubles, and sum to it within 1e-6."""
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
