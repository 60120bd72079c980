"""Every way to ask, against the oracle, after histories of adds, deletes and merges."""

import random
from collections import Counter
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diskbm25 import VARIANTS, InvalidArgument, Tokens, TokenWeights

from ..oracle import TOLERANCE, Oracle, passes, term_score
from ..support import VOCABULARY, numbered, random_terms, scratch_index, small_sizes, tuned

VALUES = {
    "count": [-(2**63), -1, 0, 1, 255, 256, 2**63 - 1],
    "price": [float("-inf"), -2.5, -0.0, 0.0, 1e-300, 2.5, float("inf")],
    "tag": ["", "a", "a\0", "ab", "b", "é", "\ud800", "😀", "z" * 200],
    "open": [False, True],
    "day": [date.min, date(1969, 12, 31), date(2024, 2, 29), date.max],
    "at": [datetime.min, datetime(1969, 12, 31, 23), datetime(2024, 1, 1), datetime(2024, 1, 1, 0, 0, 0, 1)],
}
SETTINGS = {"fields": {"title": 3, "text": 1}, "filters": {key: type(values[0]) for key, values in VALUES.items()}}
IDS = 150
histories = given(small_sizes, st.integers(0, 2**32).map(random.Random))


def close_to(expected):
    return pytest.approx(expected, rel=TOLERANCE, abs=0)


def random_document(rng):
    document = {"id": str(rng.randrange(IDS)), "title": random_terms(rng, 2), "text": random_terms(rng, 25)}
    for key in rng.sample(list(VALUES), 5):
        document[key] = rng.choice([None, rng.choices(VALUES[key], k=rng.randrange(4)), *VALUES[key]])
    return document


def random_filter(rng, depth=0):
    if depth < 3 and rng.random() < 0.3:
        return {rng.choice(["$and", "$or"]): [random_filter(rng, depth + 1) for _ in range(rng.randint(1, 3))]}
    return {key: random_test(rng, VALUES[key]) for key in rng.sample(list(VALUES), rng.choice([1, 1, 2]))}


def random_test(rng, values):
    tests = {name: rng.choice(values) for name in ("$gt", "$gte", "$lt", "$lte")}
    tests |= {name: rng.choice([None, *values]) for name in ("$eq", "$ne")}
    tests |= {name: rng.choices([None, *values], k=rng.randrange(4)) for name in ("$in", "$nin")}
    tests["$exists"] = rng.random() < 0.5
    return dict(rng.sample(list(tests.items()), rng.choice([0, 1, 1, 1, 2]))) or tests["$eq"]


def live_through(index, rng):
    """Returns the live documents by id, and their oracle."""
    documents = {}
    for step in ["add", *rng.choices(["add", "add", "ids", "where", "merge"], k=5), "add"]:
        doomed = []
        if step == "add":
            batch = [random_document(rng) for _ in range(rng.randint(1, 50))]
            index.add(batch)
            for document in batch:
                documents.pop(document["id"], None)
                documents[document["id"]] = document
        elif step == "ids":
            doomed = rng.sample(list(documents), len(documents) // 8)
            assert index.delete(doomed) == len(doomed)
        elif step == "where":
            where = random_filter(rng)
            doomed = [id for id in documents if passes(documents[id], where)]
            assert index.delete(where=where) == len(doomed)
        else:
            index.optimize()
        for id in doomed:
            del documents[id]
    return documents, Oracle({id: 3 * found["title"] + found["text"] for id, found in documents.items()})


def random_query(rng):
    terms = rng.choices([*VOCABULARY[: rng.choice([5, 60])], "absent"], k=rng.choice([1, 2, 3, 6, 30]))
    if rng.random() < 0.3:
        return TokenWeights({term: rng.choice([0, 1e-6, 0.3, 1, 7.5, 1e6]) for term in terms})
    return Tokens(terms)


def random_ranking(rng):
    choices = {"variant": VARIANTS, "k1": [0, 0.9, 8], "b": [0, 0.4, 1], "delta": [0, 0.5, 2]}
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.5}


def random_narrowing(rng, documents):
    """As the index takes it, and as the oracle does."""
    choices = {
        "where": random_filter(rng),
        "ids": rng.choices(range(IDS), k=rng.choice([0, 5, 200])),
        "match": rng.choice(["all", 2, 3]),
        "exclude": Tokens(rng.choices([*VOCABULARY[:20], "absent"], k=rng.randrange(3))),
    }
    ours = {name: value for name, value in choices.items() if rng.random() < 0.4}
    theirs = {name: ours[name] for name in ours.keys() & {"match", "exclude"}}
    theirs["keep"] = lambda id: int(id) in ours.get("ids", range(IDS)) and passes(documents[id], ours.get("where", {}))
    return ours, theirs


@settings(max_examples=40)
@histories
def test_narrowed_searches_and_counts(sizes, rng):
    with tuned(**sizes), scratch_index(store=False, **SETTINGS) as index:
        documents, oracle = live_through(index, rng)
        for _ in range(25):
            query, ranking, (ours, theirs) = random_query(rng), random_ranking(rng), random_narrowing(rng, documents)
            k, offset = rng.choice([1, 3, 10, 1000]), rng.choice([0, 0, 2, 15])
            hits = index.search(query, k, offset=offset, **ours, **ranking)
            oracle.verify(hits, query, k, offset, **theirs, **ranking)
            assert hits == index.search(query, offset + k, **ours, **ranking)[offset:]
            assert hits.scores == index.score(query, hits.ids, **ranking)
            assert index.count(query, **ours) == len(oracle.matches(query, **theirs))
            where = random_filter(rng)
            assert list(index.ids(where)) == [id for id in documents if passes(documents[id], where)]


@settings(max_examples=15)
@histories
def test_scores_and_explanations(sizes, rng):
    with tuned(**sizes), scratch_index(store=False, **SETTINGS) as index:
        documents, oracle = live_through(index, rng)
        for _ in range(10):
            query, ranking, ids = random_query(rng), random_ranking(rng), rng.choices(list(documents), k=20)
            expected, counts = oracle.scores(query, **ranking), oracle.documents[ids[0]]
            scores = index.score(query, iter(ids), **ranking)
            assert scores == close_to([expected[id] for id in ids])
            why = index.explain(query, int(ids[0]), **ranking)
            assert (why.id, why.score, why.length, why.documents) == (ids[0], scores[0], counts.total(), len(documents))
            assert sum(term.share for term in why.terms) == close_to(why.score)
            assert [(term.term, term.weight, term.tf, term.df) for term in why.terms] == [
                (term, weight, counts[term], sum(term in other for other in oracle.documents.values()))
                for term, weight in Counter(query).items()
            ]


@pytest.mark.parametrize("store", [True, False])
@settings(max_examples=8)
@histories
def test_listings_and_similar_documents(store, sizes, rng):
    with tuned(**sizes), scratch_index(store=store, **SETTINGS) as index:
        documents, oracle = live_through(index, rng)
        counted = list(oracle.documents.values())
        containing = Counter(term for counts in counted for term in counts)
        assert list(index) == list(documents)
        assert not store or list(index.documents()) == list(documents.values())
        assert list(index.lengths()) == [counts.total() for counts in counted]
        assert list(index.terms()) == sorted(containing.items())
        for term in [*VOCABULARY[::7], "absent"]:
            postings = [(position, counts[term]) for position, counts in enumerate(counted) if term in counts]
            assert list(zip(*index.postings(term), strict=True)) == postings
            assert index.document_frequency(term) == len(postings)
            assert index.collection_frequency(term) == sum(counts[term] for counts in counted)
        for id in rng.choices(list(documents), k=5):
            assert index.term_counts(id) == oracle.documents[id]
            query, where = telling_terms(oracle, containing, id, most=4), random_filter(rng)
            others = {other for other in documents if other != id and passes(documents[other], where)}
            oracle.verify(index.similar(id, 5, terms=4, offset=1, where=where), query, 5, 1, keep=others.__contains__)


def telling_terms(oracle, containing, id, most):
    counts, total = oracle.documents[id], len(oracle.documents)
    relative = counts.total() * total / (sum(other.total() for other in oracle.documents.values()) or 1)
    shared = [term for term in sorted(counts) if containing[term] > 1]
    shared.sort(key=lambda term: -term_score("bm25", total, containing[term], counts[term], relative, 1.5, 0.75, 0))
    return {term: 2.5 * counts[term] / (counts[term] + 1.5 * (0.25 + 0.75 * relative)) for term in shared[:most]}


def test_shards_with_summed_statistics_score_as_one_index(make_index):
    rng = random.Random(0)
    texts = [random_terms(rng, longest) for longest in (5, 60) for _ in range(300)]
    oracle, shards = Oracle(enumerate(texts)), [make_index(texts[:300]), make_index()]
    shards[1].add(numbered(texts[300:], first=300))
    for _ in range(20):
        query, ranking = random_query(rng), random_ranking(rng)
        summed = shards[0].statistics(query) + shards[1].statistics(query)
        for shard in shards:
            hits = shard.search(query, statistics=summed, **ranking)
            oracle.verify(hits, query, keep=set(shard).__contains__, **ranking)
    with pytest.raises(InvalidArgument, match="statistics"):
        shards[0].search("other words", statistics=summed)


def test_the_keys_of_a_weighted_query_and_excluded_text_are_analysed(forest):
    assert forest.search({"The OAKS": 2, "oak ash": 1}) == forest.search("oak oak oak ash")
    assert forest.search(TokenWeights({"OAKS": 2})) == []
    assert forest.search("oak ash yew", exclude="Elms, boxes").ids == ["1"]
