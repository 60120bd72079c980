"""Pruned search against the oracle."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diskbm25 import VARIANTS, Index, Tokens
from diskbm25.kernel.codec.blocks import LOOPS, use_loops

from ..oracle import Oracle
from ..support import VOCABULARY, numbered, random_terms, scratch_index, small_sizes, tuned


def fill(index, rng, batches, size, deleting):
    oracle = Oracle()
    for _ in range(batches):
        longest = rng.choice([3, 12, 40, 300])  # so that the average length moves under earlier bounds
        documents = [
            {"id": rng.randrange(2 * batches * size), "text": random_terms(rng, longest)}
            for _ in range(rng.randint(1, size))
        ]
        index.add(documents)
        for document in documents:
            oracle.add(document["id"], document["text"])
        if deleting:
            doomed = rng.sample(list(oracle.documents), len(oracle.documents) // 10)
            assert index.delete(doomed) == sum(map(oracle.delete, doomed))
    return oracle


def random_search(rng):
    query = Tokens(rng.choices([*VOCABULARY, "absent"], k=rng.choice([1, 2, 3, 8, 50])))
    ranking = {
        "variant": rng.choice(VARIANTS),
        "k1": rng.choice([0, 0.9, 1.5, 8]),
        "b": rng.choice([0, 0.4, 0.75, 1]),
    }
    return query, rng.choice([1, 3, 10, 30, 100, 10**9]), ranking


@settings(max_examples=60)
@given(small_sizes, st.integers(0, 2**32), st.integers(1, 8), st.booleans(), st.sampled_from([0, 0.75, 1]))
def test_hits_are_the_oracles(sizes, seed, batches, deleting, b):
    rng = random.Random(seed)
    with tuned(**sizes), scratch_index(store=False, b=b) as index:
        oracle = fill(index, rng, batches, 60, deleting)
        for _ in range(8):
            query, k, ranking = random_search(rng)
            oracle.verify(index.search(query, k, **ranking), query, k, **ranking)


@pytest.fixture(scope="module")
def large():
    """Large enough for real blocks, pages and windows, with lists from very dense to very sparse."""
    rng = random.Random(1)
    rare = [f"r{number}" for number in range(300)]
    texts = [Tokens(random_terms(rng, 12) + rng.choices(rare, k=rng.randrange(2))) for _ in range(40_000)]
    with scratch_index(store=False) as index:
        index.add(numbered(texts))
        index.delete(range(0, len(texts), 17))
        queries = [
            Tokens(rng.choices(VOCABULARY, k=common) + rng.choices(rare, k=few))
            for common in (0, 1, 2, 5, 30)
            for few in (0, 1, 3, 20)
        ]
        yield index, Oracle({id: text for id, text in enumerate(texts) if id % 17}), queries


def test_at_real_sizes(large):
    index, oracle, queries = large
    for query in queries[1:12:2]:
        oracle.verify(index.search(query, 1000), query, 1000)


def test_every_k_gives_a_prefix_of_the_exhaustive_ranking(large):
    index, _, queries = large
    for query in queries:
        exhaustive = index.search(query, 10**9)
        for k in (1, 10, 29, 100, 1000, 5000):
            assert index.search(query, k) == exhaustive[:k]


def test_intersections_and_counts_agree_with_the_exhaustive_ranking(large, tmp_path):
    index, _, queries = large
    index.backup(tmp_path / "merged")
    with Index.open(tmp_path / "merged") as merged:
        merged.optimize()  # With no dead documents, a union is counted without being listed.
        for query in queries[1:14]:
            exhaustive = index.search(query, 10**9)
            with_all = set.intersection(*(set(index.search(Tokens([term]), 10**9).ids) for term in query))
            expected = [hit for hit in exhaustive if hit.id in with_all]
            for reader in index, merged:
                assert (reader.count(query), reader.count(query, match="all")) == (len(exhaustive), len(expected))
                for k in 1, 10, 1000:
                    assert reader.search(query, k, match="all") == expected[:k]


@pytest.mark.parametrize("loops", LOOPS[:-1])
def test_vector_and_portable_loops_give_the_same_bits(large, loops):
    index, _, queries = large

    def answers():
        hits = [index.search_many(queries, k, match=match) for k in (10, 1000) for match in ("any", "all")]
        return hits, [index.count(" ".join(query) + " -r0", syntax=True) for query in queries]

    try:
        assert use_loops("portable")
        expected = answers()
        assert use_loops(loops)
        assert answers() == expected
    finally:
        use_loops()


def test_bounds_hold_when_the_average_length_moves(make_index):
    texts = ["oak pad pad"] * 1000 + ["oak oak oak"]
    index, oracle = make_index(texts), Oracle(enumerate(map(str.split, texts)))
    longer = numbered(["oak " + "pad " * 500] * 50, first=1001)
    index.add(longer)
    for document in longer:
        oracle.add(document["id"], document["text"].split())
    for k in (1, 2, 10, 100, 1000, 2000):
        oracle.verify(index.search("oak", k), ["oak"], k)


def test_a_starting_threshold_that_counted_on_deleted_documents(make_index):
    index = make_index(["oak oak oak"] * 40 + ["oak elm fir"] * 400)
    index.delete(range(40))
    assert index.search("oak", 3).ids == ["40", "41", "42"]
