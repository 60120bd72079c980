"""More like this: the query that stands for a document."""

from .. import limits
from ..query.terms import Weights
from ..scoring import Formula
from ..storage.segment import View
from . import lookup


def telling_terms(view: View, formula: Formula, counts: dict[str, int], most: int) -> Weights:
    """The terms that score highest in the document, of those that could find another.

    Each is weighted by its saturated frequency there. The search itself brings the idf.
    """
    documents, total_length, frequencies = lookup.statistics(view, dict(counts))
    length, average_length = sum(counts.values()), total_length / (documents or 1)
    weights = {term: formula.part(f, length, average_length) for term, f in counts.items() if frequencies[term] > 1}
    ranked = sorted(weights, key=lambda term: (-weights[term] * formula.idf(documents, frequencies[term]), term))
    return {term: max(weights[term], limits.QUERY_WEIGHTS[0]) for term in ranked[:most]}
