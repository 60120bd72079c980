"""Brute-force BM25, straight from the formulas. It shares no code with the engine."""

import operator
from collections import Counter
from math import log

import pytest

TOLERANCE = 1e-6


def term_score(variant, documents, containing, f, relative_length, k1, b, delta):
    length_norm = 1 - b + b * relative_length
    saturated = f / (f + k1 * length_norm) if f else 0
    odds = (documents - containing + 0.5) / (containing + 0.5)
    if variant == "bm25":
        return log(1 + odds) * (k1 + 1) * saturated
    if variant == "lucene":
        return log(1 + odds) * saturated
    if variant == "robertson":
        return max(0, log(odds)) * saturated
    if variant == "atire":
        return log(documents / containing) * (k1 + 1) * saturated
    if variant == "bm25l":
        shifted = (f / length_norm if f else 0) + delta
        return log((documents + 1) / (containing + 0.5)) * (shifted and (k1 + 1) * shifted / (k1 + shifted))
    assert variant == "bm25+"
    return log((documents + 1) / containing) * ((k1 + 1) * saturated + delta)


class Oracle:
    """Documents are lists of terms. A query is a list of terms, or a mapping from term to weight."""

    def __init__(self, documents=()):
        self.documents = {}
        for id, terms in dict(documents).items():
            self.add(id, terms)

    def add(self, id, terms):
        self.delete(id)
        self.documents[str(id)] = Counter(terms)

    def delete(self, id):
        return self.documents.pop(str(id), None) is not None

    def scores(self, query, variant="bm25", k1=1.5, b=0.75, delta=0.5):
        """Every document's, in the order of adding."""
        total = len(self.documents)
        average = sum(counts.total() for counts in self.documents.values()) / (total or 1)
        containing = {term: sum(term in counts for counts in self.documents.values()) for term in query}
        weights = {term: weight for term, weight in Counter(query).items() if containing[term]}
        return {
            id: sum(
                weight
                * term_score(variant, total, containing[term], counts[term], counts.total() / average, k1, b, delta)
                for term, weight in weights.items()
            )
            for id, counts in self.documents.items()
        }

    def matches(self, query, keep=None, match="any", exclude=(), **ranking):
        """The scores of the documents that are hits. `keep(id)` stands for any filter."""
        wanted = set(query)
        least = max(1, {"any": 1, "all": len(wanted)}.get(match, match))
        return {
            id: score
            for id, score in self.scores(query, **ranking).items()
            if len(wanted & self.documents[id].keys()) >= least
            and self.documents[id].keys().isdisjoint(exclude)
            and (keep is None or keep(id))
        }

    def verify(self, hits, query, k=10, offset=0, **options):
        """Hits may swap within the tolerance, but never where the reported scores are equal."""
        expected = self.matches(query, **options)
        ranking = sorted(expected, key=lambda id: -expected[id])[offset : offset + k]
        assert len(set(hits.ids)) == len(hits) == len(ranking)
        assert hits.scores == pytest.approx([expected[id] for id in hits.ids], rel=TOLERANCE, abs=0)
        assert hits.scores == pytest.approx([expected[id] for id in ranking], rel=TOLERANCE, abs=0)

        age = {id: position for position, id in enumerate(self.documents)}
        order = [(-hit.score, age[hit.id]) for hit in hits]
        assert order == sorted(order)
        if hits and not offset:  # a tie at the cut goes to the earlier document
            last = hits[-1].id
            twins = {id for id in expected if age[id] < age[last] and self._alike(id, last, query)}
            assert twins <= set(hits.ids)

    def _alike(self, first, second, query):
        one, other = self.documents[first], self.documents[second]
        return one.total() == other.total() and all(one[term] == other[term] for term in query)


_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def passes(document, where):
    """Whether a document passes a filter, by comparing Python's own values."""
    for key, test in where.items():
        if key in ("$and", "$or"):
            held = (all if key == "$and" else any)(passes(document, part) for part in test)
        else:
            given = document.get(key)
            values = given if isinstance(given, list) else [] if given is None else [given]
            tests = test if isinstance(test, dict) else {"$eq": test}
            held = all(_holds(values, name, operand) for name, operand in tests.items())
        if not held:
            return False
    return True


def _holds(values, name, operand):
    if name == "$exists":
        return bool(values) == operand
    if name in _ORDERINGS:
        return any(_ORDERINGS[name](value, operand) for value in values)
    among = operand if name in ("$in", "$nin") else [operand]
    return any(value in among for value in values or [None]) == (name in ("$eq", "$in"))
