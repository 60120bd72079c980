"""A query tree may reach each of its limits, and is refused past it."""

from functools import reduce

import pytest

from diskbm25 import InvalidArgument, Tokens, limits
from diskbm25.query import And, AnyOf, Fuzzy, Not, Or, Phrase, Prefix

SEARCHES = {
    "QUERY_CLAUSES": lambda n: {"query": Or(*(Phrase(f"oak w{number}") for number in range(n - 1)))},
    "QUERY_DEPTH": lambda n: {"query": reduce(lambda inner, _: And(inner), range(n - 1), "oak")},
    "QUERY_WORDS": lambda n: {"query": Or("oak " * n)},
    "PHRASE_WORDS": lambda n: {"query": Phrase("oak " * n)},
    "PHRASE_SLOP": lambda n: {"query": Phrase("oak elm", n)},
    "FUZZY_EDITS": lambda n: {"query": Fuzzy("oak", n)},
    "SYNONYM_WORDS": lambda n: {"query": "oak", "synonyms": {"oak " * n: "elm"}},
    "SYNONYMS": lambda n: {"query": "oak", "synonyms": {"tv": ["television"] * (n - 1)}},
}


@pytest.mark.parametrize("name", SEARCHES)
def test_a_limit(forest, name, monkeypatch):
    most = min(getattr(limits, name), 2000)  # The largest take seconds to reach.
    monkeypatch.setattr(limits, name, most)
    forest.search(**SEARCHES[name](most))
    with pytest.raises(InvalidArgument, match=f"{most:,}"):
        forest.search(**SEARCHES[name](most + 1))


def test_the_words_that_a_query_expands_to(make_index, monkeypatch):
    index = make_index([f"oak{n} elm{n}" for n in range(10)])
    monkeypatch.setattr(limits, "QUERY_EXPANSIONS", 10)
    assert index.count(Prefix("oak")) == 10
    for query in Or(Prefix("oak"), Prefix("elm1")), Or(Fuzzy("oak", 1), Prefix("elm")):
        with pytest.raises(InvalidArgument, match="past 10 words"):
            index.search(query)


ENDLESS = {
    "deep": lambda: reduce(lambda inner, _: Not(inner), range(5000), "oak"),
    "doubling": lambda: reduce(lambda inner, _: Or(inner, inner), range(60), "oak"),
    "doubling with no terms": lambda: reduce(lambda inner, _: Or(inner, inner), range(60), And()),
    "one long text many times": lambda: Or(*[" " * 10**6] * 10_000),
    "many alternatives": lambda: AnyOf(*["oak"] * 10**5),
    "many terms": lambda: Or(Tokens(["a"] * (limits.QUERY_WORDS + 1))),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_a_huge_tree_is_refused_before_it_is_walked(forest, name):
    with pytest.raises(InvalidArgument, match="over"):
        forest.search(ENDLESS[name]())
