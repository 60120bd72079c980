"""Sorting, groups and facets after random histories give what brute force gives. DISKBM25_SEEDS asks for more."""

import lzma
import random
from datetime import date, datetime

import pytest

from diskbm25 import Index, merge
from diskbm25.query import Field, Or
from diskbm25.shards import Shards

from ..format import make_format_1
from ..format.test_stored_index import QUERIES, live_documents
from ..query.oracle import Search, clause_of
from ..query.random_queries import collection_of, sizes, verify_hits
from ..query.test_exactness import SEEDS, live_through, random_fields
from ..support import tuned
from .oracle import Catalogue
from .random_results import EDGES, FILTERS, KEYS, ResultDice, random_arrangement, verify_collectors


def start(seed):
    rng = random.Random(seed)
    settings = {"fields": random_fields(rng), "store": seed % 3 > 0, "filters": FILTERS}
    return ResultDice(rng, settings["fields"]), settings


def verify(readers, documents, dice, queries):
    collection = collection_of(readers[0], documents)
    catalogue = Catalogue(collection.documents, FILTERS)
    for _ in range(queries):
        query = dice.query()
        reading = dice.reading(query) if dice.rng.random() < 0.5 else {}
        formula, narrowing = dice.formula(), dice.narrowing()
        expected = Search(collection, query, **reading, **formula).hits(**narrowing)
        for reader in readers:
            asked, options = clause_of(query), reading | narrowing
            verify_hits(reader.search(asked, 100, documents=False, **formula, **options), expected, 100)
            for _ in range(3):
                verify_collectors(reader, catalogue, dice.rng, asked, KEYS, EDGES, formula, **options)
    for reader in readers:
        for id in dice.rng.sample(list(catalogue.documents), 2):
            verify_similar(reader, catalogue, dice.rng, id)


def verify_similar(reader, catalogue, rng, id):
    """The document itself is left out before groups are formed, so another may stand for its group."""
    scores = {hit.id: hit.score for hit in reader.similar(id, 100)}
    for _ in range(4):
        how, k, offset = random_arrangement(rng, KEYS), rng.choice([1, 3, 100]), rng.choice([0, 2])
        expected = [(other, scores[other]) for other in catalogue.order(scores, **how)][offset : offset + k]
        assert [hit[:2] for hit in reader.similar(id, k, offset=offset, **how)] == expected, (id, how, k, offset)


@pytest.mark.parametrize("seed", SEEDS)
def test_one_index_after_any_history(make_index, seed):
    dice, settings = start(seed)
    reindexed = settings["store"] and dice.rng.random() < 0.4
    with tuned(**sizes(dice.rng)):
        index = make_index(**settings | ({"filters": {"year": float}} if reindexed else {}))
        documents = live_through(index, dice, range(60)) + [dice.document(id) for id in (60, 61)]
        if reindexed:
            index.reindex(filters=FILTERS)
        index.add(documents[-2:])
        verify([index], documents, dice, queries=12)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 4])
def test_shards_and_their_merge(make_index, tmp_path, seed):
    dice, settings = start(seed + 10**6)
    with tuned(**sizes(dice.rng)):
        parts = [make_index(**settings) for _ in range(4)]  # The first stays empty.
        documents = [each for n, part in enumerate(parts[1:]) for each in live_through(part, dice, range(n, 60, 3))]
        merge([part.path for part in parts], tmp_path / "merged")
        with Shards(parts) as shards, Index(tmp_path / "merged") as merged:
            verify([merged, shards], documents, dice, queries=10)
            for id in merged:
                assert shards.similar(id, 3) == merged.similar(id, 3)
            for query in [clause_of(dice.query()) for _ in range(5)]:
                ids = dice.rng.choices(list(merged), k=8)
                assert shards.score(query, ids) == merged.score(query, ids)


@pytest.mark.parametrize("window", [7, 16320])
def test_an_index_of_format_1(tmp_path, window):
    (tmp_path / "data.mdb").write_bytes(lzma.decompress(make_format_1.STORED.read_bytes()))
    rng, catalogue = random.Random(window), Catalogue(live_documents(), make_format_1.FILTERS)
    edges = {
        "number": [-9, -5, 0, 14, 15],
        "share": [-1.0, 0.0, 0.3, 0.75],
        "day": [date(2020, 1, day) for day in (1, 2, 9, 20)],
        "moment": [datetime.min, datetime(1970, 1, 1), datetime.max],
    }
    with tuned(window_documents=window), Index.open(tmp_path, readonly=True) as index:
        for query in [None, *QUERIES] * 3:
            narrowing = rng.choice([{}, {}, {"where": {"even": True}}, {"exclude": "w3"}, {"match": "all"}])
            verify_collectors(index, catalogue, rng, query, list(catalogue.filters), edges, **narrowing)
        assert index.stats().format == 1


def test_thousands_of_values_over_several_windows_of_the_real_size(make_index):
    """Pages are far smaller than the matches here, so hits and groups are dropped and come back many times."""
    rng, filters = random.Random(0), {"rising": int, "many": str, "few": int}
    documents = {
        str(n): {
            "id": n,
            "text": " ".join(rng.choices(["oak", "elm", "fir", "box"], [9, 3, 1, 9], k=rng.randint(1, 12))),
            "rising": n // 3,
            "many": [f"value {rng.randrange(3000)}" for _ in range(rng.choice([0, 1, 1, 1, 2]))],
            "few": rng.randrange(300),
        }
        for n in range(17_000)
    }
    index = make_index(filters=filters, store=False)
    index.add(documents.values())
    index.delete([documents.pop(id)["id"] for id in rng.sample(list(documents), 500)])
    catalogue = Catalogue(documents, filters)
    for query, sort, group_by in [
        (None, ["few", "-many"], None),
        ("oak", "-rising", "few"),
        ("oak elm fir", None, "few"),
        (Or("oak", Field("text", "fir")), None, "rising"),
    ]:
        scores = {hit.id: hit.score for hit in index.search(query, len(documents))}
        expected = catalogue.order(scores, sort, group_by)
        for k, offset in (1, 0), (10, 0), (50, 200):
            assert index.search(query, k, offset=offset, sort=sort, group_by=group_by).ids == expected[offset:][:k]
        assert index.count(query, group_by=group_by) == len(expected)
    assert list(index.facets(query, "many", limit=500)["many"].items()) == catalogue.facet(scores, "many", limit=500)
