"""Query trees on real workers give what brute force gives."""

import random

import dask.bag

from diskbm25.cluster import ClusterShards, build, shard_of

from ..cli.test_parity import assert_has_the_query_methods
from ..query.random_queries import CHINESE, Dice, collection_of, verify, verify_words
from ..search.test_feedback import DOCUMENTS, SETTINGS


def test_a_cluster_has_each_query_method_with_all_its_options():
    assert_has_the_query_methods(ClusterShards)


def test_random_trees(client):
    dice = Dice(random.Random(0), {"title": 2, "text": 1}, CHINESE)
    documents = [dice.document(id) for id in range(60)]
    bag = dask.bag.from_sequence(documents, npartitions=2)
    shards = build(client, bag, "trees", shards=3, fields=dice.fields, filters={"year": int})
    collection = collection_of(shards, sorted(documents, key=lambda document: shard_of(document["id"], 3)))
    for _ in range(8):
        verify([shards], collection, dice, dice.query())
    verify_words([shards], collection, dice)


def test_feedback_is_that_of_one_index(client, make_index):
    shards = build(client, dask.bag.from_sequence(DOCUMENTS, npartitions=2), "feedback", shards=3, **SETTINGS)
    index = make_index(**SETTINGS)
    index.add(sorted(DOCUMENTS, key=lambda document: shard_of(document["id"], 3)))
    queries = ["w20x w9x", "+w3x w30x", "absent"]
    for options in {}, {"syntax": True, "fields": {"title": 3.5, "text": 1}, "where": {"year": {"$lt": 5}}}:
        expected = index.search_many(queries, feedback=True, **options)
        assert (
            shards.search_many(queries, feedback=True, **options) == expected != index.search_many(queries, **options)
        )
        assert shards.expand(queries[0], **options) == index.expand(queries[0], **options)
