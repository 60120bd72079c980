import asyncio

import pytest
from langchain_core.documents import Document
from langchain_core.indexing import InMemoryRecordManager, aindex
from langchain_core.indexing import index as keep_in_step
from langchain_tests.integration_tests import RetrieversIntegrationTests
from langchain_tests.integration_tests.indexer import AsyncDocumentIndexTestSuite, DocumentIndexerTestSuite

from diskbm25 import InvalidDocument
from diskbm25.integrations.langchain import DiskBM25DocumentIndex


@pytest.fixture(params=[None, {"tenant": "a"}], ids=["whole", "scoped"])
def store(request, tmp_path):
    store = DiskBM25DocumentIndex.from_documents([], path=tmp_path, scope=request.param, k=100)
    with store.index:
        yield store


@pytest.fixture
def empty(make_index):
    return DiskBM25DocumentIndex(index=make_index(filters={"*": "any"}))


class TestStandardSuite(DocumentIndexerTestSuite):
    @pytest.fixture
    def index(self, empty):
        return empty


@pytest.mark.asyncio
class TestStandardAsyncSuite(AsyncDocumentIndexTestSuite):
    @pytest.fixture
    def index(self, empty):
        return empty


@pytest.mark.asyncio
@pytest.mark.filterwarnings("ignore:.*is marked with '@pytest.mark.asyncio'")
class TestStandardRetrieverSuite(RetrieversIntegrationTests):
    retriever_constructor = DiskBM25DocumentIndex
    retriever_query_example = "tree"

    @pytest.fixture(autouse=True)
    def _index(self, make_index):
        self.index = make_index(["oak tree", "ash tree", "yew tree"])

    @property
    def retriever_constructor_params(self):
        return {"index": self.index}


def passages(**sources):
    return [
        Document(f"{word} tree", metadata={"source": source})
        for source, text in sources.items()
        for word in text.split()
    ]


def words(documents):
    return " ".join(sorted(document.page_content.split()[0] for document in documents))


@pytest.mark.parametrize("run", [keep_in_step, lambda *args, **options: asyncio.run(aindex(*args, **options))])
@pytest.mark.parametrize(
    ("cleanup", "left"),
    [
        (None, "ash box elm fir oak yew"),
        ("incremental", "box elm fir oak yew"),
        ("scoped_full", "box elm fir oak yew"),
        ("full", "box elm oak yew"),
    ],
)
def test_langchain_keeps_it_in_step(store, run, cleanup, left):
    records = InMemoryRecordManager("trees")
    options = {"cleanup": cleanup, "source_id_key": "source", "key_encoder": "sha256", "cleanup_batch_size": 1}
    run(passages(a="oak ash", b="yew", c="fir"), records, store, **options)
    later = passages(a="oak elm", b="yew", d="box")
    result = run(later, records, store, **options)
    assert result == {"num_added": 2, "num_updated": 0, "num_skipped": 2, "num_deleted": 6 - len(left.split())}
    assert words(store.invoke("tree")) == left
    assert words(store.invoke("tree", filter={"source": "d"})) == "box"
    assert run(later, records, store, force_update=True, **options)["num_updated"] == 4
    assert sorted(store.index.ids()) == sorted(records.list_keys())


def test_a_refused_batch_is_not_recorded_as_indexed(store):
    records, bad = InMemoryRecordManager("trees"), Document("oak", metadata={"size": 10**400})
    with pytest.raises(InvalidDocument):
        keep_in_step([*passages(a="ash"), bad], records, store, key_encoder="sha256")
    assert (records.list_keys(), len(store.index)) == ([], 0)


def test_deleting_by_a_filter(store):
    store.upsert(passages(a="oak ash", b="yew"))
    assert asyncio.run(store.adelete(filter={"source": "a"})) == {"num_deleted": 2, "num_failed": 0}
    assert words(store.invoke("tree")) == "yew"
