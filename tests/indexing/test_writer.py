import pytest

from diskbm25 import Closed, InvalidArgument, InvalidDocument

from ..support import numbered, tuned


def test_adding_and_deleting_leaves_the_scores_as_they_were(forest):
    before = list(forest.search("oak yew"))
    forest.add(numbered(["oak yew"] * 8, first=3))
    assert forest.delete(range(3, 20)) == 8
    assert list(forest.search("oak yew")) == before


def test_a_deleted_best_hit_gives_way(make_index):
    index = make_index(["oak oak oak", "oak elm fir"])
    index.delete(0)
    assert index.search("oak", k=1).ids == ["1"]


@pytest.mark.parametrize("batches", [[["oak", "elm"]], [["oak"], ["elm"]]])
def test_an_id_given_again_replaces(make_index, batches):
    index = make_index()
    for batch in batches:
        index.add({"id": "a", "text": text} for text in batch)
    assert (len(index), index.search("oak").ids, index.search("elm").ids) == (1, [], ["a"])


def test_long_ids_and_tokens(make_index):
    index, long = make_index(), "x" * 599
    index.add([{"id": long + "a", "text": long + "q"}, {"id": long + "b", "text": "oak"}])
    assert index.search(long + "q").ids == [long + "a"]
    assert index.delete(long + "a") == 1
    assert list(index) == [long + "b"]


@pytest.mark.parametrize(
    "bad, named",
    [
        ({"id": "bad", "text": "oak", "extra": object()}, "'bad'"),
        ({"id": "bad", "text": {"oak": 7}}, "'bad'"),
        ({"id": "bad", "body": "oak"}, "'bad'"),
        ({"id": 1.5, "text": "oak"}, "1.5"),
        ({"text": "nameless"}, "nameless"),
        ("just text", "just text"),
    ],
)
def test_a_bad_document_is_named_and_nothing_of_its_batch_lands(forest, bad, named):
    before = forest.commit, forest.check()
    with (
        tuned(batch_characters=200, flush_documents=4, transaction_bytes=500),
        pytest.raises(InvalidDocument, match=named),
    ):
        forest.add([*numbered(["pine"] * 12), bad, {"id": "last", "text": "pine"}])
    assert (forest.commit, forest.check()) == before  # which counts stray pages too
    assert forest.search("oak pine").ids == ["0"]


def test_bad_documents_can_be_passed_over_and_a_writer_counts(forest):
    errors = []
    with forest.writer() as writer:
        assert writer.add([{"id": 0, "text": "pine"}, {}, {"id": 9, "text": "pine"}], on_error=errors.append) == 2
        assert writer.delete([1, 1, 77]) == 1
    assert (writer.added, writer.replaced, writer.deleted, len(errors)) == (2, 1, 1, 1)
    assert list(forest) == ["2", "0", "9"]


def test_half_a_step_never_lands_even_if_its_error_is_caught(forest):
    with (
        pytest.raises(Closed, match="failed"),
        forest.writer() as writer,
        pytest.raises(InvalidDocument),
    ):
        writer.add([{"id": 9, "text": "pine"}, {}])
    assert len(forest) == 3


def test_a_writer_is_for_one_with_block(forest):
    writer = forest.writer()
    with pytest.raises(Closed, match="with"):
        writer.delete(0)
    with writer:
        pass
    for late in lambda: writer.delete(0), lambda: writer.set_record("a", 1), writer.__enter__:
        with pytest.raises(Closed):
            late()


def test_a_writer_that_is_dropped_lands_nothing_and_frees_the_lock(forest):
    forest.writer().__enter__().delete(0)
    with forest.writer(timeout=0) as writer:
        assert writer.delete(0) == 1


def test_a_write_that_changes_nothing_is_no_commit(forest):
    commit = forest.commit
    assert (forest.add([]), forest.delete("absent"), forest.optimize(), forest.commit) == (0, 0, None, commit)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"ids": [0], "where": {"year": 1}},
        {"ids": {"year": 1}},
        *({"where": where} for where in ({}, {"$and": [{}]}, {"$or": [{"year": 1}, {"$and": [{}, {}]}]})),
    ],
)
def test_delete_needs_ids_or_a_filter(make_index, arguments):
    index = make_index(["oak"], filters={"year": int})
    with pytest.raises(InvalidArgument, match="either ids or a filter"):
        index.delete(**arguments)
    assert (index.delete(where={"$and": [{}, {"year": 1}]}), len(index)) == (0, 1)


def test_documents_may_come_from_the_index_itself(forest):
    forest.add({**document, "text": document["text"] + " pine"} for document in forest.documents())
    assert forest.count("pine") == len(forest) == 3


def test_segments_merge_by_themselves(make_index):
    index = make_index()
    for number in range(100):
        index.add(numbered(["oak"], number))
    assert index.stats().segments <= 10
    index.delete(range(90))
    assert index.stats().deleted < 5
