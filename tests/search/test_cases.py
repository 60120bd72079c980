"""Faults that users have met in other engines, and the shape of results."""

import math
import pickle

import pytest

from diskbm25 import VARIANTS, DocumentNotFound, Hit, Hits, InvalidArgument, InvalidDocument, Tokens

from ..support import numbered


@pytest.mark.parametrize("texts", [[], ["", "", None]])
def test_nothing_to_find(make_index, texts):
    index = make_index(texts)
    assert (index.search("oak"), index.count("oak"), len(index), list(index.terms())) == ([], 0, len(texts), [])
    assert index.score("oak", index.ids()) == [0.0] * len(texts)
    assert all(index.similar(id) == [] and index.explain("oak", id).score == 0 for id in index)


@pytest.mark.parametrize("query", ["zzz", "", "the", "?!", "\0\ud800", [], {}])
@pytest.mark.parametrize("match", ["any", "all"])
def test_queries_with_no_hits(forest, query, match):
    assert (forest.search(query, match=match), forest.count(query, match=match)) == ([], 0)


@pytest.mark.parametrize(
    "query", ["oak zzz", "what's an oak?", 'oak 12" plank', "note: oak", "oak AND", "oak-tree", "-oak"]
)
def test_query_text_has_no_syntax(forest, query):
    assert forest.search(query) == forest.search("oak")
    assert forest.search(query).ids == ["0"]


def test_any_k(forest):
    assert [forest.search("oak", k).ids for k in (10, 10**9, 10**30, 0)] == [["0"], ["0"], ["0"], []]
    assert forest.search("oak", 10**30, offset=10**30) == []


def test_a_term_in_every_document_still_scores(make_index):
    hits = make_index(["oak elm", "oak oak"]).search("oak")
    assert hits.ids == ["1", "0"]
    assert min(hits.scores) > 0


def test_a_repeated_term_counts_each_time(forest):
    assert forest.search("oak oak")[0].score == 2 * forest.search("oak")[0].score


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("extreme", [{"b": 1}, {"k1": 0}, {"k1": 0, "b": 1, "delta": 0}, {"k1": 1e4, "b": 0}])
def test_extreme_parameters_give_finite_scores(make_index, variant, extreme):
    scores = make_index(["ant", "", "bee"]).score("ant", range(3), variant=variant, **extreme)
    assert all(map(math.isfinite, scores))
    assert scores[0] >= scores[1] == scores[2]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"k": -1}, "k must"),
        ({"k": 2.5}, "k must"),
        ({"offset": -1}, "offset"),
        ({"k1": math.nan}, "k1"),
        ({"k1": -1}, "k1"),
        ({"b": 2}, "b must"),
        ({"b": "1"}, "b must"),
        ({"delta": math.inf}, "delta"),
        ({"variant": "okapi"}, "lucene"),
        ({"match": "most"}, "match"),
        ({"match": 0}, "match"),
        ({"ids": [1.5]}, "an id"),
        ({"query": 7}, "a query"),
        ({"query": b"oak"}, "a query"),
        ({"query": ["oak", 1]}, "a query"),
        ({"query": {"oak": -1}}, "weight"),
        ({"query": {"oak": math.nan}}, "weight"),
    ],
)
def test_bad_arguments_are_named(forest, arguments, named):
    with pytest.raises(InvalidArgument, match=named):
        forest.search(**{"query": "oak", **arguments})


def test_an_option_that_a_method_would_misread_is_refused(forest):
    with pytest.raises(TypeError, match="filter"):
        forest.search("oak", filter={})
    with pytest.raises(TypeError, match="match"):
        forest.score("oak ash", [0], match="all")
    with pytest.raises(TypeError, match="exclude"):
        forest.explain("oak", 0, exclude="elm")


def test_a_missing_document_is_named(forest):
    for ask in (forest.similar, forest.term_counts, lambda id: forest.explain("oak", id)):
        with pytest.raises(DocumentNotFound, match="'7'"):
            ask(7)
    with pytest.raises(DocumentNotFound, match="'7'"):
        forest.score("oak", [0, 7])


def test_lengths_are_exact(make_index):
    assert make_index(["oak" + " pad" * 102, "oak" + " pad" * 96]).search("oak").ids == ["1", "0"]


def test_deleted_documents_leave_no_trace(forest):
    before = forest.search("oak yew")
    forest.add(numbered(["oak yew"] * 8, first=3))
    forest.delete(range(3, 11))
    assert forest.search("oak yew") == before


def test_the_best_hit_deleted(make_index):
    index = make_index(["oak oak oak", "oak elm fir"])
    index.delete(0)
    assert index.search("oak", 1).ids == ["1"]


@pytest.mark.parametrize("batches", [[["oak", "elm"]], [["oak"], ["elm"]]])
def test_a_replaced_document_is_gone(make_index, batches):
    index = make_index()
    for batch in batches:
        index.add({"id": "a", "text": text} for text in batch)
    assert (len(index), index.search("oak").ids, index.search("elm").ids) == (1, [], ["a"])


def test_long_ids_are_distinct(make_index):
    index, ids = make_index(), ["x" * 599 + "a", "x" * 599 + "b"]
    index.add({"id": id, "text": "oak"} for id in ids)
    assert index.search("oak").ids == ids
    assert index.get(ids[1])["id"] == ids[1]


def test_a_document_that_cannot_be_stored_stops_its_batch(forest):
    with pytest.raises(InvalidDocument, match="'bad'"):
        forest.add([{"id": "good", "text": "oak"}, {"id": "bad", "text": "oak", "extra": object()}])
    assert list(forest) == ["0", "1", "2"]


@pytest.mark.parametrize("documents", [True, False])
def test_hits_are_a_sequence_that_outlives_the_index(forest, documents):
    hits = forest.search("oak oak ash yew", documents=documents)
    forest.close()
    first, second, third = hits
    assert first == hits[0] == Hit("0", hits.scores[0], {"id": 0, "text": "oak elm"} if documents else None)
    assert isinstance(hits[1:], Hits)
    assert (hits[-1], hits[1:], hits[::-1], hits[5:]) == (third, [second, third], [third, second, first], [])
    assert pickle.loads(pickle.dumps(hits)) == hits
    assert repr(hits).startswith("Hits('0': 1.9617")
    with pytest.raises(IndexError):
        hits[3]


def test_hits_cannot_be_changed(forest):
    hits = forest.search("oak ash")
    hits.ids.clear()
    hits.scores.clear()
    with pytest.raises(TypeError):
        hits[0] = hits[1]
    with pytest.raises(AttributeError):
        hits.ids = []
    assert hits == forest.search("oak ash")


@pytest.mark.parametrize("threads", [1, 3])
def test_search_many_is_search_for_each(forest, threads):
    queries = ["oak", "", "ash yew elm", Tokens(["box"]), {"fir": 2, "oak": 1}] * 70
    expected = [forest.search(query, 2, offset=1, k1=1) for query in queries]
    assert forest.search_many(iter(queries), 2, offset=1, k1=1, threads=threads) == expected
    assert forest.search_many([], threads=threads) == []


@pytest.mark.parametrize("one", ["oak", Tokens(["oak"]), {"oak": 1}, None])
def test_search_many_refuses_a_lone_query(forest, one):
    with pytest.raises(InvalidArgument, match="list of queries"):
        forest.search_many(one)
