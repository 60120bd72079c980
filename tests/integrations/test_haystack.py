import asyncio
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from haystack import Document, Pipeline
from haystack.components.preprocessors import DocumentSplitter
from haystack.components.writers import DocumentWriter
from haystack.dataclasses import ByteStream, SparseEmbedding
from haystack.document_stores.errors import DuplicateDocumentError
from haystack.document_stores.types import DuplicatePolicy, FilterPolicy
from haystack.errors import FilterError
from haystack.telemetry import _telemetry
from haystack.testing import document_store as standard
from haystack.testing import document_store_async as standard_async
from haystack.utils.filters import document_matches_filter

from diskbm25 import Index, InvalidArgument, InvalidDocument, SettingsMismatch
from diskbm25.integrations import screening
from diskbm25.integrations.haystack import DiskBM25DocumentStore, DiskBM25Retriever

OURS = ["diskbm25.integrations.haystack.*"]
PASSAGES = [
    Document(id="oak-1", content="The oak bears acorns.", meta={"file": "oak", "year": 2018, "title": "Quercus"}),
    Document(id="oak-2", content="Acorns, acorns and more acorns.", meta={"file": "oak", "year": 2019}),
    Document(
        id="ash-1", content="The ash bears keys, and never any acorns at all.", meta={"file": "ash", "year": 2021}
    ),
]


@pytest.fixture
def store(tmp_path):
    made = DiskBM25DocumentStore(tmp_path / "store")
    yield made
    made.index.check()
    made.close()


@pytest.fixture
def trees(store):
    store.write_documents(PASSAGES)
    return store


def compare(field, operator, value):
    return {"field": field, "operator": operator, "value": value}


def ids(found):
    return [document.id for document in (found["documents"] if isinstance(found, dict) else found)]


def by_spaces(text):
    return text.split()


def test_telemetry_is_off():
    assert _telemetry.telemetry is None


# Haystack's own suites


class TestStandard(
    standard.DocumentStoreBaseExtendedTests,
    standard.CountDocumentsByFilterTest,
    standard.CountUniqueMetadataByFilterTest,
    standard.GetMetadataFieldsInfoTest,
    standard.GetMetadataFieldMinMaxTest,
    standard.GetMetadataFieldUniqueValuesTest,
):
    # These skip themselves for a store that has no `recreate_index` option.
    test_delete_all_documents_with_recreate_index = test_delete_all_documents_without_recreate_index = None

    @pytest.fixture
    def document_store(self, store):
        return store

    def test_write_documents(self, document_store):
        assert document_store.write_documents(PASSAGES) == 3
        with pytest.raises(DuplicateDocumentError):
            document_store.write_documents(PASSAGES)


class TestStandardAsync(
    standard_async.CountDocumentsAsyncTest,
    standard_async.CountDocumentsByFilterAsyncTest,
    standard_async.CountUniqueMetadataByFilterAsyncTest,
    standard_async.DeleteAllAsyncTest,
    standard_async.DeleteByFilterAsyncTest,
    standard_async.DeleteDocumentsAsyncTest,
    standard_async.FilterDocumentsAsyncTest,
    standard_async.GetMetadataFieldMinMaxAsyncTest,
    standard_async.GetMetadataFieldsInfoAsyncTest,
    standard_async.GetMetadataFieldUniqueValuesAsyncTest,
    standard_async.UpdateByFilterAsyncTest,
    standard_async.WriteDocumentsAsyncTest,
):
    test_delete_all_documents_with_recreate_index_async = test_delete_all_documents_without_recreate_index_async = None

    @pytest.fixture
    def document_store(self, store):
        return store

    @pytest.mark.asyncio
    async def test_write_documents_async(self, document_store):
        assert await document_store.write_documents_async(PASSAGES) == 3
        with pytest.raises(DuplicateDocumentError):
            await document_store.write_documents_async(PASSAGES)


# Filters, against Haystack's own function

EAST = timezone(timedelta(hours=2))
NUMBERS = [0, 1, 1.0, 2.5, -3, 2**70, True, False, float("inf"), float("nan"), Decimal(1), None]
TIMES = [
    *("2024-05-31", "2024-05-31T00:00:00", "2024-05-31T02:00:00+02:00", "2024-05-31T00:00:00Z", "2024-05-31 02:00"),
    *(datetime(2024, 5, 31), datetime(2024, 5, 31, 1, tzinfo=EAST), datetime(2024, 5, 31, 2, tzinfo=EAST), None),
]
ANYTHING = [
    *NUMBERS,
    *TIMES,
    *("", "a", "1", "2024-05-31-a.pdf", "2024-05-31 a.pdf", "2024-05-30T24:00", date(2024, 5, 31), b"a"),
    *([], ["a"], ["a", 1], [["a"]], ("a",), {}, {"b": 1}, {"b": "a"}, {"b": ["a"]}, [{"b": 1}], {"b": 1, "c.d": 1}),
]


def random_filter(rng, depth=2):
    if depth and rng.random() < 0.4:
        conditions = [random_filter(rng, depth - 1) for _ in range(rng.randrange(4))]
        return {"operator": rng.choice(["AND", "OR", "NOT"]), "conditions": conditions}
    if rng.random() < 0.3:
        field, values = rng.choice([("meta.number", NUMBERS[:-2]), ("meta.time", TIMES), ("time", TIMES)])
        return compare(field, rng.choice([">", ">=", "<", "<="]), rng.choice(values))
    field = rng.choice(["meta.a", "a", "meta.a.b", "meta.a.c.d", "meta.time", "meta.number", "meta.*", "id", "content"])
    values = rng.choice([ANYTHING, TIMES, NUMBERS, ["a", "1", "7", "oak"]])
    if rng.random() < 0.5:
        return compare(field, rng.choice(["==", "!="]), rng.choice(values))
    return compare(field, rng.choice(["in", "not in"]), rng.sample(values, rng.randrange(4)))


def test_filters_mean_what_they_do_to_haystack(store):
    rng = random.Random(1)
    metas = [{"a": value, "number": rng.choice(NUMBERS[:-2]), "time": rng.choice(TIMES)} for value in ANYTHING]
    metas += [{}, {"a.b": 1}, {"a.b": 1, "a": {"b": "a"}}, {"*": 1}]
    documents = [Document(id=str(number), content="oak", meta=meta) for number, meta in enumerate(metas)]
    store.write_documents(documents[:20])
    store.write_documents(documents[20:])
    for _ in range(600):
        filters = random_filter(rng)
        expected = [document.id for document in documents if document_matches_filter(filters, document)]
        assert ids(store.filter_documents(filters)) == expected, filters
        assert ids(store.bm25_retrieval("oak", filters, top_k=100)) == expected, filters
        assert store.count_documents_by_filter(filters) == len(expected), filters


def test_usual_filters_read_no_documents_and_others_read_a_bounded_number(trees, monkeypatch):
    trees.write_documents([Document(id="late", content="acorns", meta={"seen": {"on": "2024-05-31T09:00:00+02:00"}})])
    monkeypatch.setattr(screening, "MOST_IN_DOUBT", 0)
    assert ids(trees.bm25_retrieval("acorns", compare("meta.seen.on", "<", "2024-05-31T08:00:00Z"))) == ["late"]
    assert ids(trees.bm25_retrieval("acorns", compare("meta.year", ">", 2019))) == ["ash-1"]
    assert ids(trees.bm25_retrieval("acorns", compare("id", "in", ["oak-1"]))) == ["oak-1"]
    with pytest.raises(InvalidArgument, match="cannot answer this filter for 4 documents"):
        trees.bm25_retrieval("acorns", compare("content", "==", "acorns"))
    assert ids(trees.filter_documents(compare("content", "==", "acorns"))) == ["late"]


def test_a_number_saved_as_text_is_named_and_not_passed_over(trees):
    trees.write_documents([Document(id="odd", content="acorns", meta={"year": "2020"})])
    with pytest.raises(FilterError, match="'odd'"):
        trees.bm25_retrieval("acorns", compare("meta.year", ">", 2019))


@pytest.mark.parametrize(
    "filters", [{"year": 2020}, "year", compare("year", "~", 1), {"operator": "XOR", "conditions": []}]
)
def test_a_malformed_filter_is_refused_even_by_an_empty_store(store, filters):
    with pytest.raises(FilterError):
        store.filter_documents(filters)


# The store


def test_a_document_comes_back_whole_after_reopening(store):
    document = Document(
        blob=ByteStream(b"\x00\xff", meta={"name": "a"}, mime_type="image/png"),
        meta={"id": 7, "content": "x", "kinds": (1, 2), "at": datetime(2024, 5, 31, tzinfo=EAST), "": None},
        score=0.0,
        embedding=[0.1, 0.2],
        sparse_embedding=SparseEmbedding([3], [0.5]),
    )
    store.write_documents([document])
    assert DiskBM25DocumentStore(store.index.path).filter_documents() == [document]


def test_a_refused_write_changes_nothing(trees):
    new = Document(id="new", content="first")
    for batch, error in [
        ([new, PASSAGES[0]], DuplicateDocumentError),
        ([new, new], DuplicateDocumentError),
        ([new, Document(id="bad", content="x", meta={"a": object()})], InvalidDocument),
        (new, InvalidDocument),
    ]:
        with pytest.raises(error):
            trees.write_documents(batch)
    with pytest.raises(FilterError, match="every document"):
        trees.delete_by_filter({})
    assert trees.filter_documents() == PASSAGES
    assert trees.write_documents([new, Document(id="new", content="second")], DuplicatePolicy.SKIP) == 1
    assert trees.filter_documents() == [*PASSAGES, new]


def test_writers_that_race_write_each_id_once(store):
    documents = [Document(id=str(number), content="oak") for number in range(50)]
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda _: store.write_documents(documents, DuplicatePolicy.SKIP), range(8))) == 50


def test_settings_are_kept_and_other_indexes_refused(tmp_path):
    DiskBM25DocumentStore(tmp_path / "a", language="german").write_documents([Document(id="1", content="Häuser")])
    assert ids(DiskBM25DocumentStore(tmp_path / "a").bm25_retrieval("Haus")) == ["1"]
    Index.create(tmp_path / "b").close()
    for name, settings in ("a", {"language": "french"}), ("b", {}):
        with pytest.raises(SettingsMismatch):
            DiskBM25DocumentStore(tmp_path / name, **settings)
    for settings in {"fields": ["content", "title"]}, {"store": False}:
        with pytest.raises(InvalidArgument):
            DiskBM25DocumentStore(tmp_path / "c", **settings)


# The retriever


def test_scores_are_the_librarys(trees, make_index):
    expected = make_index([each.content for each in PASSAGES]).search("acorns").scores
    retriever = DiskBM25Retriever(trees)
    assert [each.score for each in retriever.run("acorns")["documents"]] == expected
    scaled = [each.score for each in retriever.run("acorns", scale_score=True)["documents"]]
    assert 1 > scaled[0] > scaled[1] > scaled[2] > 0.5
    assert ids(asyncio.run(retriever.run_async("acorns", top_k=1))) == ["oak-2"]


@pytest.mark.parametrize(("policy", "expected"), [("replace", ["oak-2", "ash-1"]), (FilterPolicy.MERGE, ["oak-2"])])
def test_filter_policy(trees, policy, expected):
    retriever = DiskBM25Retriever(trees, compare("meta.file", "==", "oak"), filter_policy=policy)
    assert ids(retriever.run("acorns")) == ["oak-2", "oak-1"]
    assert ids(retriever.run("acorns", compare("meta.year", ">", 2018))) == expected


@pytest.mark.parametrize(
    ("query", "options", "expected"),
    [
        ("acrons", {"typos": True}, ["oak-2", "oak-1", "ash-1"]),
        ('"bears acorns"', {"syntax": True}, ["oak-1"]),
        ("acorns meta.year:>2019", {"syntax": True}, ["ash-1"]),
        ("samaras", {"synonyms": {"samaras": ["keys"]}}, ["ash-1"]),
        ("keys", {"feedback": True, "exclude": "oak"}, ["ash-1", "oak-2"]),
        ("acorns", {"where": {"meta.file": "ash"}}, ["ash-1"]),
        ("acorns", {"group_by": "meta.file"}, ["oak-2", "ash-1"]),
        ("acorns", {"sort": ["-meta.year"]}, ["ash-1", "oak-2", "oak-1"]),
    ],
)
def test_search_options(trees, query, options, expected):
    assert ids(DiskBM25Retriever(trees, search_kwargs=options).run(query)) == expected
    assert ids(DiskBM25Retriever(trees).run(query, search_kwargs=options)) == expected


def test_where_adds_to_the_filters(trees):
    retriever = DiskBM25Retriever(trees, compare("meta.file", "==", "oak"))
    assert ids(retriever.run("acorns", search_kwargs={"where": {"meta.year": {"$gt": 2018}}})) == ["oak-2"]


@pytest.mark.parametrize("options", [{"typo": True}, {"documents": False}, {"ids": iter("a")}, {"match": "some"}])
def test_a_wrong_option_is_refused_at_once(store, options):
    with pytest.raises((TypeError, InvalidArgument), match=min(options)):
        DiskBM25Retriever(store, search_kwargs=options)


def test_pipelines_survive_yaml(tmp_path):
    store = DiskBM25DocumentStore(tmp_path / "store", fields=("content", "meta.title"), analyzer=by_spaces)
    writing, asking = Pipeline(), Pipeline()
    writing.add_component("split", DocumentSplitter(split_by="word", split_length=2))
    writing.add_component("write", DocumentWriter(store))
    writing.connect("split", "write")
    options = {"fields": {"meta.title": 2}}
    asking.add_component("find", DiskBM25Retriever(store, compare("split_id", "==", 1), 1, True, "merge", options))
    texts = [writing.dumps(), asking.dumps()]
    store.close()

    writing, asking = (Pipeline.loads(text, allowed_modules=[*OURS, __name__]) for text in texts)
    assert [writing.dumps(), asking.dumps()] == texts
    assert writing.run({"documents": PASSAGES[:2]}) == {"write": {"documents_written": 5}}
    [found] = asking.run({"query": "Quercus"})["find"]["documents"]
    assert (found.content, found.meta["source_id"]) == ("bears acorns.", "oak-1")
    assert asking.run({"query": "bears"}) == {"find": {"documents": []}}
