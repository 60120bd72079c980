"""The transformers, in PyTerrier's own pipelines and experiments."""

import pickle

import pandas as pd
import pyterrier as pt
import pytest

from diskbm25 import DocumentNotFound, InvalidArgument
from diskbm25.evaluation import evaluate
from diskbm25.integrations.pyterrier import DiskBM25Indexer, DiskBM25Retriever

TEXTS = {"short": "oaks", "long": "oak oak ash fir yew box bay fig", "7": "elm"}
TOPICS = pd.DataFrame({"qid": ["1", "2", "3"], "query": ["Oak?", "elm's ash, elm", "palm"]}, index=[5, 5, 2])
QRELS = pd.DataFrame({"qid": ["1", "2", "3"], "docno": ["long", "7", "short"], "label": 1})


@pytest.fixture
def index(tmp_path):
    with DiskBM25Indexer(tmp_path / "trees").index({"docno": id, "text": text} for id, text in TEXTS.items()) as index:
        yield index


def rows(frame, *columns):
    return list(frame[list(columns)].itertuples(index=False, name=None))


def test_retrieval_gives_the_indexs_hits(index):
    found = DiskBM25Retriever(index.path, metadata=["docno", "text"], threads=2)(TOPICS.assign(note="kept"))
    assert list(found.columns) == ["qid", "query", "note", "docno", "score", "rank", "text"]
    assert rows(found, "qid", "docno", "score", "rank", "text") == [
        (qid, hit.id, hit.score, rank, TEXTS[hit.id])
        for qid, query in rows(TOPICS, "qid", "query")
        for rank, hit in enumerate(index.search(query))
    ]
    assert len(found) == 4


def test_an_experiment_agrees_with_eval_and_starts_no_java(index):
    systems = [DiskBM25Retriever(index, b=b) for b in (1, 0)]
    table = pt.Experiment(systems, TOPICS, QRELS, ["map"], baseline=0, validate="error")
    judgments = {qid: {docno: 1} for qid, docno in rows(QRELS, "qid", "docno")}
    grid = evaluate(index, rows(TOPICS, "qid", "query"), judgments, measures="MAP", b=[1, 0]).grid
    assert list(table["map"]) == pytest.approx([point.measures["MAP"] for point in grid]) == [0.5, 2 / 3]
    assert table["name"].is_unique
    assert not pt.java.started()


def test_a_grid_search_sets_options(index):
    retriever = DiskBM25Retriever(index)
    assert pt.GridSearch(retriever, {retriever: {"b": [1, 0]}}, TOPICS, QRELS, "map").get_parameter("b") == 0


def test_reranking_scores_only_the_candidates(index):
    first, second = DiskBM25Retriever(index, b=1), DiskBM25Retriever(index, b=0)
    pd.testing.assert_frame_equal((first >> second)(TOPICS), second(TOPICS))
    assert rows((first % 1 >> second)(TOPICS), "docno", "rank") == [("short", 0), ("7", 0)]
    mixed = pd.DataFrame({"qid": ["b", "a", "b"], "query": ["elm", "oak", "elm"], "docno": ["long", "7", "7"]})
    assert rows(second(mixed), "qid", "docno", "rank") == [("b", "7", 0), ("b", "long", 1), ("a", "7", 0)]
    assert list(second(mixed)["score"])[1:] == [0, 0]
    assert [len(each) for each in (first >> first**second)(TOPICS)["features"]] == [2] * 4


@pytest.mark.parametrize("k", [1, 5000])
def test_compiling_a_cutoff_changes_no_result(index, k):
    retriever = DiskBM25Retriever(index, b=0)
    for pipeline in retriever % k, DiskBM25Retriever(index) >> retriever % k:
        pd.testing.assert_frame_equal(pipeline.compile()(TOPICS), pipeline(TOPICS))
    assert (retriever % 1).compile().num_results == 1


def test_query_toks_are_terms_with_weights(index):
    topics = pd.DataFrame([{"qid": "1", "query": "elm", "query_toks": {"fig": 2.0, "oaks": 9}}])
    assert rows(DiskBM25Retriever(index)(topics), "docno", "score") == [("long", 2 * index.search("fig").scores[0])]


def test_text_can_be_loaded_later(index):
    retriever = DiskBM25Retriever(index)
    assert list((retriever % 1 >> pt.text.get_text(retriever))(TOPICS)["text"]) == ["oaks", "elm"]


def test_it_can_be_inspected_and_pickled(index):
    retriever = DiskBM25Retriever(index, metadata="text", b=0)
    assert ["qid", "query"] in pt.inspect.transformer_inputs(retriever)
    for columns in ["qid", "query"], ["qid", "query", "docno"]:
        assert pt.inspect.transformer_outputs(retriever, columns) == ["qid", "query", "docno", "score", "rank", "text"]
    assert pt.inspect.indexer_inputs(DiskBM25Indexer("unused", fields={"title": 2})) == [["docno", "title"]]
    copies = pickle.loads(pickle.dumps(retriever)), pt.inspect.transformer_apply_attributes(retriever, threads=2)
    for copy in copies:
        pd.testing.assert_frame_equal(copy(TOPICS), retriever(TOPICS))
    with pytest.raises(pt.validate.InputValidationError):
        retriever(TOPICS[["qid"]])


def test_an_indexer_ends_a_pipeline(tmp_path):
    pipeline = pt.apply.title(lambda row: row["text"][:3]) >> DiskBM25Indexer(tmp_path / "new", fields=["title"])
    with pipeline.index([{"docno": "a", "text": "oak elm"}]) as index:
        assert (index.search("oak").ids, index.search("elm").ids) == (["a"], [])


def test_wrong_input_is_named(index):
    retriever = DiskBM25Retriever(index)
    with pytest.raises(InvalidArgument, match="the query of qid '1' must be text"):
        retriever(TOPICS.assign(query=None))
    with pytest.raises(DocumentNotFound, match="stranger"):
        retriever(TOPICS.assign(docno="stranger"))
    with pytest.raises(InvalidArgument, match="re-ranking takes only"):
        DiskBM25Retriever(index, match="all")(TOPICS.assign(docno="7"))
    with pytest.raises(InvalidArgument, match="record 2 "):
        DiskBM25Indexer(index.path).index([{"docno": "new", "text": "oak"}, {"text": "elm"}])
    assert len(index) == 3
