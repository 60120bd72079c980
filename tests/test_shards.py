import random

import pytest

from diskbm25 import VARIANTS, DocumentNotFound, Index, IndexNotFound, InvalidArgument, SettingsMismatch, Tokens
from diskbm25.shards import ShardLost, ShardName, Shards

from .support import random_terms

OPTIONS = [
    {},
    {"k": 1000},
    {"k": 0, "offset": 3},
    {"k": 7, "offset": 5},
    {"offset": 10**30},
    {"documents": False},
    {"where": {"year": {"$gte": 5}}},
    {"match": "all"},
    {"match": 2},
    {"exclude": "w1"},
    {"ids": range(0, 200, 3)},
    {"k1": 0.4, "b": 1},
    *({"variant": variant} for variant in VARIANTS),
]


@pytest.fixture
def split(make_index):
    """Uneven shards, one of them empty, with deletes and many ties; and one index of the same documents."""
    rng = random.Random(0)
    documents = [{"id": n, "text": random_terms(rng, 6), "year": n % 10} for n in range(200)]
    whole, *parts = (make_index(filters={"year": int}) for _ in range(5))
    for part, (start, end) in zip(parts, [(0, 3), (3, 3), (3, 150), (150, 200)], strict=True):
        for index in part, whole:
            index.add(documents[start:end])
            index.delete(range(start, end, 7))
    with Shards([parts[0].path, *parts[1:]]) as shards:
        yield shards, whole


def test_hits_are_those_of_one_index_to_the_bit(split):
    shards, whole = split
    rng = random.Random(1)
    queries = [random_terms(rng, 4) for _ in range(30)] + ["", "absent w0", {"w3": 2.5, "w40": 0.1}]
    for options in OPTIONS:
        assert shards.search_many(iter(queries), **options) == whole.search_many(queries, **options), options
        assert shards.search(queries[-1], **options) == whole.search(queries[-1], **options), options
    assert shards.search_many([]) == []
    assert shards.search("w0", ids=iter(range(140, 160))) == whole.search("w0", ids=range(140, 160)) != []
    given = whole.statistics("w0") + whole.statistics("w0")._replace(frequencies={})
    assert shards.search("w0", statistics=given) == whole.search("w0", statistics=given) != whole.search("w0")


def test_other_questions_have_one_indexs_answers(split):
    shards, whole = split
    assert (len(shards), shards.sizes()[:2], shards.settings) == (len(whole), [2, 0], whole.settings)
    assert shards.count("w0 w5", where={"year": 1}) == whole.count("w0 w5", where={"year": 1}) > 0
    assert shards.statistics("w0 w5") == whole.statistics("w0 w5")
    assert shards.explain("w0 w1 w2", 198, b=0.3) == whole.explain("w0 w1 w2", 198, b=0.3)
    assert [(id in shards, shards.get(id)) for id in (0, 198)] == [(False, None), (True, whole.get(198))]
    with pytest.raises(DocumentNotFound):
        shards.explain("w0", 0)
    shards.check_disjoint()


def test_a_commit_between_the_rounds_is_not_seen(make_index):
    late = []

    def analyzer(text):  # a search analyses its query in each round, on each shard
        if late:
            first.add([late.pop()])
        return text.split()

    first, second = make_index(["oak", "elm"], analyzer=analyzer), make_index(analyzer=analyzer)
    second.add([{"id": "b", "text": "oak ash"}])
    shards = Shards([first, second])
    before = shards.search("oak")
    late.extend({"id": f"late-{n}", "text": Tokens(["oak"])} for n in range(4))
    assert shards.search("oak") == before
    assert len(shards.search("oak")) == 6


def test_overlapping_ids_are_found(make_index):
    shards = Shards([make_index(), make_index(["oak", "elm"]), make_index(["oak"])])
    for act in shards.check_disjoint, lambda: shards.search("oak"):
        with pytest.raises(InvalidArgument, match="shards 1 and 2 both have the id '0'"):
            act()
    Shards([make_index()]).check_disjoint()


def test_bad_arguments_are_named(make_index, forest):
    with pytest.raises(SettingsMismatch, match=r"shards 0 and 1 differ in k1 \(1.5 against 1.0\)"):
        Shards([forest, make_index(k1=1)])
    for indexes, cause in ([], "empty"), (forest.path, "list of indexes"), ([forest, forest.path], "2 times"):
        with pytest.raises(InvalidArgument, match=cause):
            Shards(indexes)
    with Shards([forest]) as shards:
        for options in {"k": -1, "offset": 5}, {"offset": -1}, {"k": 1.5}, {"match": "most"}:
            with pytest.raises(InvalidArgument):
                shards.search("oak", **options)
        with pytest.raises(InvalidArgument, match="list of queries"):
            shards.search_many("oak")
    assert len(forest) == 3  # still open


def test_a_builds_folder_must_be_whole(tmp_path):
    def add(*name):
        Index.create(tmp_path / str(ShardName(*name))).close()

    with pytest.raises(IndexNotFound):
        Shards.open(tmp_path)
    add(0, 2, "ab")
    with pytest.raises(ShardLost, match="lacks shard 1 of 2"):
        Shards.open(tmp_path)
    add(1, 2, "ab")
    assert Shards.open(tmp_path).sizes() == [0, 0]
    add(1, 2, "cd")
    with pytest.raises(InvalidArgument, match="builds ab and cd"):
        Shards.open(tmp_path)
