"""More like this: the search that stands for a document."""

from .. import limits
from ..analysis import TokenWeights
from ..arguments import whole_number
from ..query.request import Request
from ..query.statistics import Statistics
from ..schema.ids import Id, decode, encode_id
from ..schema.settings import Settings
from .collectors import hits_for
from .hits import Hits
from .plan import formula_for


class MoreLikeThis:
    """The steps of one call of `similar`, which an index and shards share."""

    def __init__(self, id: Id, k: int, terms: int, offset: int, documents: bool, request: Request) -> None:
        self._k, self._offset = whole_number("k", k), whole_number("offset", offset)
        self._most = min(whole_number("terms", terms, 1), limits.QUERY_TERMS)
        self.key = encode_id(id)
        self.request = request._replace(syntax=False, typos=False, prefix=False, synonyms=None)
        self.collector = hits_for(request, self._offset + self._k + 1, 0, documents, without=self.key)

    def query(self, settings: Settings, counts: dict[str, int], statistics: Statistics) -> TokenWeights:
        """The terms that score highest in the document, of those that could find another.

        Each is weighted by its saturated frequency there. The search itself brings the idf.
        """
        formula, (documents, total_length, frequencies) = formula_for(settings, self.request), statistics
        length, average = sum(counts.values()), total_length / (documents or 1)
        weights = {term: formula.part(f, length, average) for term, f in counts.items() if frequencies[term] > 1}
        ranked = sorted(weights, key=lambda term: (-weights[term] * formula.idf(documents, frequencies[term]), term))
        return TokenWeights({term: max(weights[term], limits.QUERY_WEIGHTS[0]) for term in ranked[: self._most]})

    def others(self, hits: Hits) -> Hits:
        own = decode(self.key)
        return Hits.of([hit for hit in hits if hit.id != own][self._offset : self._offset + self._k])
