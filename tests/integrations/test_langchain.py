import asyncio
import subprocess
import sys
from datetime import date

import pytest
from langchain_classic.retrievers import EnsembleRetriever
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.runnables import ConfigurableField
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_tests.integration_tests import RetrieversIntegrationTests

from diskbm25 import Index, IndexExists, InvalidArgument, InvalidDocument, bm25
from diskbm25.integrations.langchain import DiskBM25Retriever
from diskbm25.query import Request

from ..format.test_released import unpack

TREES = [
    Document("oak tree", id="oak", metadata={"year": 2018, "tags": ["timber", "acorn"]}),
    Document("ash tree paler oak", id="ash", metadata={"year": 2021, "tags": ["timber"]}),
    Document("yew tree red berries evergreen", id="yew", metadata={"year": 2023}),
]


def ids(documents):
    return [document.id for document in documents]


@pytest.fixture
def trees(tmp_path):
    retriever = DiskBM25Retriever.from_documents(TREES, path=tmp_path / "trees")
    with retriever.index:
        yield retriever


@pytest.mark.asyncio
@pytest.mark.filterwarnings("ignore:.*is marked with '@pytest.mark.asyncio'")
class TestStandardSuite(RetrieversIntegrationTests):
    retriever_constructor = DiskBM25Retriever
    retriever_query_example = "tree"

    @pytest.fixture(autouse=True)
    def _index(self, trees):
        self.index = trees.index

    @property
    def retriever_constructor_params(self):
        return {"index": self.index}


def test_documents_come_back_whole_in_another_process(trees):
    script = (
        "import sys, diskbm25; from diskbm25.integrations.langchain import DiskBM25Retriever as R;"
        "print(R(index=diskbm25.Index.open(sys.argv[1])).invoke('oaks'))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, trees.index.path], text=True)
    assert printed.strip() == repr(TREES[:2])


def test_scores_are_bm25(trees):
    expected = bm25([document.page_content.split() for document in TREES], ["oak", "tree"])
    assert [score for _, score in trees.search_with_scores("oak tree")] == pytest.approx(expected, abs=1e-4)
    scoring = DiskBM25Retriever(index=trees.index, score_key="bm25")
    assert [found.metadata["bm25"] for found in scoring.invoke("oak tree")] == pytest.approx(expected, abs=1e-4)
    assert trees.invoke("oak tree", verbose=False) == TREES


def test_filters_and_options_apply_before_k(trees):
    recent = DiskBM25Retriever(index=trees.index, k=1, filter={"year": {"$gte": 2020}})
    assert ids(recent.invoke("tree")) == ["ash"]
    assert ids(recent.invoke("tree", exclude="paler")) == ["yew"]
    assert ids(recent.invoke("tree", filter={"tags": "acorn"})) == ["oak"]
    assert ids(DiskBM25Retriever(index=trees.index, search_kwargs={"match": "all"}).invoke("paler oak")) == ["ash"]
    with pytest.raises(InvalidArgument, match="whole number"):
        trees.invoke("tree", filter={"year": "soon"})
    with pytest.raises(ValueError, match="filters"):
        DiskBM25Retriever(index=trees.index, filters={"year": 2020})


def test_adding_replacing_and_deleting(trees):
    assert trees.add_texts(["elm", "cork"], [{"year": 1}, {"year": 2}], ids=["elm", "oak"]) == ["elm", "oak"]
    assert ids(trees.invoke("oak")) == ["ash"]
    assert (trees.delete(["elm", "absent"]), trees.delete(filter={"year": {"$gt": 2020}})) == (1, 2)
    assert trees.get_by_ids(["ash", "oak"]) == [Document("cork", id="oak", metadata={"year": 2})]
    with pytest.raises(InvalidArgument):
        trees.delete()


def test_ids_are_spelt_as_hits_spell_them(trees):
    assert trees.add_texts(["elm"], ids=[7.0]) == ids(trees.invoke("elm")) == ids(trees.get_by_ids(["7"])) == ["7"]
    with pytest.raises(InvalidDocument, match="an id is a string or an integer"):
        trees.add_texts(["elm"], ids=[7.5])


def test_nested_text_and_metadata(make_index):
    index = make_index(fields=["page.body"], filters={"*": "any"})
    index.add({"id": "a", "page": {"body": "old oak", "number": 1}})
    retriever = DiskBM25Retriever(index=index, content_key="page.body")
    retriever.add_texts(["young oak"], [{"page": {"number": 2}}])
    found = [retriever.invoke("oak", filter={"page.number": number}) for number in (1, 2)]
    assert [document.page_content for [document] in found] == ["old oak", "young oak"]


def test_async(trees):
    async def use():
        await trees.aadd_documents([Document("elm tree", id="elm", metadata={"year": 1})])
        [fir] = await trees.aadd_texts(["fir"])
        assert ids(await trees.ainvoke("tree", filter={"year": 1})) == ["elm"]
        assert await trees.asearch_with_scores("fir") == trees.search_with_scores("fir") != []
        assert await trees.adelete(filter={"year": 1}) == 1
        assert ids(await trees.aget_by_ids(["elm", fir])) == [fir]

    asyncio.run(use())


def test_loading_again_adds_only_what_is_new(tmp_path):
    DiskBM25Retriever.from_texts(["oak", "oak"], [{"page": 1, "of": 2}, {"page": 2}], path=tmp_path)
    again = DiskBM25Retriever.from_texts(iter(["oak", "elm"]), [{"of": 2, "page": 1}, {"new": 1}], path=tmp_path, k=9)
    assert (len(again.index), again.k) == (3, 9)
    with pytest.raises(IndexExists):
        DiskBM25Retriever.from_texts(["oak"], path=tmp_path, exist_ok=False)


def test_any_metadata_comes_back_and_what_can_be_is_filterable(tmp_path):
    first = {"id": 7, "text": "other", "_metadata": 1, "size": 1, "mixed": 1, "on": date(2020, 1, 2), "gap": None}
    second = {"size": 1.5, "mixed": "a", "nested": {"a": [1]}, "$ref": "a", "long": "a" * 2000, "big": 2**63, "gap": 3}
    retriever = DiskBM25Retriever.from_texts(["oak", "oak"], [first, second], path=tmp_path)
    assert [(found.page_content, found.metadata) for found in retriever.invoke("oak")] == [
        ("oak", first),
        ("oak", second),
    ]
    assert retriever.index.settings.filters == {"size": float, "on": date, "gap": int, "*": "any"}


def test_a_filter_never_tests_the_wrong_id(tmp_path):
    with pytest.raises(InvalidDocument, match="rename"):
        DiskBM25Retriever.from_texts(["oak"], [{"id": "a"}], path=tmp_path, filters={"id": str})


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda trees: trees.add_texts(["a", "b"], ids=["a"]), "fewer ids"),
        (lambda trees: trees.add_texts(["a"], [{}, {}]), "more metadatas"),
        (lambda trees: trees.add_texts(["a", "b"], ids="ab"), "is a list"),
        (lambda trees: trees.add_texts("elm"), "in a list"),
        (lambda trees: trees.add_documents([Document("a"), "b"]), "add_texts"),
        (lambda trees: trees.add_texts(["a", "b"], [{}, {"year": "soon"}]), "whole number"),
    ],
)
def test_a_bad_batch_adds_nothing(trees, add, message):
    with pytest.raises((InvalidArgument, InvalidDocument), match=message):
        add(trees)
    assert len(trees.index) == 3


def test_an_index_built_elsewhere(tmp_path, make_index):
    index = Index.create(tmp_path / "papers", fields=["title", "body"])
    index.add([{"id": 1, "title": "Oak", "body": ["one", "two"]}, {"id": 2, "title": "Oak"}])
    assert DiskBM25Retriever(index=index, content_key="body").invoke("oak") == [
        Document("", id="2", metadata={"title": "Oak"}),
        Document("one\ntwo", id="1", metadata={"title": "Oak"}),
    ]
    with pytest.raises(InvalidArgument, match="title, body"):
        DiskBM25Retriever(index=index)
    with pytest.raises(InvalidArgument, match="store=True"):
        DiskBM25Retriever(index=make_index(store=False))


def test_in_an_ensemble_with_a_vector_store(trees):
    elm = Document("elm", id="elm")
    vectors = InMemoryVectorStore.from_documents([TREES[1], elm], DeterministicFakeEmbedding(size=8))
    ensemble = EnsembleRetriever(retrievers=[trees, vectors.as_retriever()], weights=[0.6, 0.4])
    assert ids(ensemble.invoke("oak")) == ids(asyncio.run(ensemble.ainvoke("oak"))) == ["ash", "oak", "elm"]


def test_configurable_and_batched(trees):
    configurable = trees.configurable_fields(filter=ConfigurableField(id="filter"))
    found = configurable.batch(["tree", "oak"], {"configurable": {"filter": {"year": 2023}}})
    assert [ids(documents) for documents in found] == [["yew"], []]


def test_without_the_extra_the_error_gives_the_command():
    script = "import sys; sys.modules['langchain_core'] = None; import diskbm25.integrations.langchain"
    assert (
        'pip install ".[langchain]"'
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize("own", ["filter", "where"])
@pytest.mark.parametrize("given", ["filter", "where"])
def test_where_is_another_name_for_filter(trees, own, given):
    options = {own: {"year": 2021}, "documents": True, "k": 1}
    retriever = DiskBM25Retriever(index=trees.index, filter={"year": 2023}, search_kwargs=options)
    assert ids(retriever.invoke("tree")) == ids(asyncio.run(retriever.ainvoke("tree"))) == ["ash"]
    assert ids(retriever.invoke("tree", **{given: {"year": 2018}})) == ["oak"]
    assert len(retriever.search_with_scores("tree", k=5, **{given: None})) == 3


def test_options_that_a_retriever_cannot_obey_are_named(trees):
    with pytest.raises(InvalidArgument, match="only one"):
        trees.invoke("tree", filter={"year": 2018}, where={"year": 2021})
    with pytest.raises(InvalidArgument, match="always returns documents"):
        trees.invoke("tree", documents=False)


def interrupted():
    yield "oak"
    raise KeyboardInterrupt


FAILURES = [
    (InvalidArgument, lambda: {"texts": ["oak", "ash"], "ids": ["oak"]}),
    (InvalidDocument, lambda: {"texts": ["oak"], "metadatas": [{"value": object()}]}),
    (ValueError, lambda: {"texts": ["oak"], "k": "many"}),
    (KeyboardInterrupt, lambda: {"texts": interrupted(), "filters": {}}),
]


@pytest.mark.parametrize(("error", "arguments"), [*FAILURES, (InvalidArgument, lambda: {"texts": [], "store": False})])
@pytest.mark.parametrize("place", ["empty", "empty/new/deeper"])
def test_a_failed_first_load_leaves_nothing(tmp_path, place, error, arguments):
    (tmp_path / "empty").mkdir()
    with pytest.raises(error):
        DiskBM25Retriever.from_texts(path=tmp_path / place, **arguments())
    assert list(tmp_path.rglob("*")) == [tmp_path / "empty"]
    retriever = DiskBM25Retriever.from_documents(TREES, path=tmp_path / place)
    with retriever.index:
        assert ids(retriever.invoke("tree", filter={"year": 2021})) == ["ash"]


@pytest.mark.parametrize(("error", "arguments"), FAILURES)
def test_a_failed_load_keeps_an_index_that_was_there_even_if_empty(tmp_path, error, arguments):
    Index.create(tmp_path).close()
    with pytest.raises(error):
        DiskBM25Retriever.from_texts(path=tmp_path, **arguments())
    with Index.open(tmp_path) as index:
        assert index.commit == 0


def test_a_number_in_the_content_field_is_returned_as_text(trees):
    trees.index.add([{"id": "year", "text": 1999}])
    assert [document.page_content for document in trees.invoke("1999")] == ["1999"]


@pytest.mark.filterwarnings("ignore::diskbm25.StemmerChanged")
def test_an_index_of_the_first_release_takes_documents_and_its_retriever_follows_a_reindex(tmp_path):
    retriever = DiskBM25Retriever.from_documents(TREES, path=unpack("english", tmp_path))
    with retriever.index as index:
        assert (index.stats().format, ids(retriever.invoke("oak"))) == (1, ["oak", "ash"])
        index.reindex(filters={"year": int})
        assert ids(retriever.invoke("oak", where={"year": 2021})) == ["ash"]


def test_metadata_that_first_appears_in_a_later_batch_can_be_filtered(trees):
    trees.add_texts(["elm tree"], [{"town": "Ely", "size": {"metres": 30}}], ids=["elm"])
    DiskBM25Retriever.from_texts(["fir tree"], [{"town": 7}], ["fir"], path=trees.index.path).index.close()
    filters = [{"town": "Ely"}, {"size.metres": {"$gt": 9.5}}, {"town": 7}, {"never": 1}]
    assert [ids(trees.invoke("tree", filter=filter)) for filter in filters] == [["elm"], ["elm"], ["fir"], []]


def test_declared_filters_are_the_only_ones(tmp_path):
    retriever = DiskBM25Retriever.from_documents(TREES, path=tmp_path, filters={"year": int})
    with retriever.index, pytest.raises(InvalidArgument, match="not a declared filter"):
        retriever.invoke("tree", filter={"tags": "acorn"})


@pytest.mark.parametrize("key", ["image", "text", "id", "_metadata"])
def test_metadata_too_long_for_any_filter_is_kept(trees, key):
    elm = Document("elm", id="elm", metadata={"id": 1, "town": "Ely", key: "A" * (2 << 20)})
    trees.add_documents([elm])
    assert trees.invoke("elm", filter={"town": "Ely"}) == [elm]


def test_long_metadata_that_is_searched_is_found(tmp_path):
    notes = {"notes": "bark " * 20_000}
    retriever = DiskBM25Retriever.from_texts(["elm"], [notes], path=tmp_path, fields=["text", "notes"])
    with retriever.index:
        assert [found.metadata for found in retriever.invoke("bark")] == [notes]


@pytest.mark.filterwarnings("ignore::diskbm25.StemmerChanged")
def test_an_index_of_the_first_release_keeps_its_filters_until_it_is_given_a_pattern(tmp_path):
    elm = Document("elm", id="elm", metadata={"town": "Ely"})
    retriever = DiskBM25Retriever.from_documents([elm], path=unpack("english", tmp_path))
    with retriever.index as index:
        with pytest.raises(InvalidArgument, match="reindex"):
            retriever.invoke("elm", filter={"town": "Ely"})
        index.reindex(filters={**index.settings.filters, "*": "any"})
        assert retriever.invoke("elm", filter={"town": "Ely"}) == [elm]


OPTIONS = {
    "where": ("tree", {"where": {"year": 2021}}),
    "ids": ("tree", {"ids": ["yew"]}),
    "match": ("paler oak", {"match": "all"}),
    "exclude": ("tree", {"exclude": "paler"}),
    "variant": ("oak", {"variant": "atire"}),
    "k1": ("oak", {"k1": 0.1}),
    "b": ("oak", {"b": 0.1}),
    "delta": ("oak", {"variant": "bm25+", "delta": 2}),
    "statistics": ("oak", {}),
    "syntax": ("tree -oak", {"syntax": True}),
    "typos": ("evergren", {"typos": True}),
    "prefix": ("everg", {"prefix": True}),
    "fields": ("oak", {"fields": {"text": 3}}),
    "synonyms": ("taxus", {"synonyms": {"taxus": ["yew"]}}),
    "sort": ("tree", {"sort": "-year"}),
    "group_by": ("oak", {"group_by": "kind"}),
    "feedback": ("oak", {"feedback": True}),
    "feedback_documents": ("oak", {"feedback": True, "feedback_documents": 1}),
    "feedback_terms": ("oak", {"feedback": True, "feedback_terms": 1}),
    "feedback_weight": ("oak", {"feedback": True, "feedback_weight": 0.9}),
    "offset": ("tree", {"offset": 1}),
}


@pytest.mark.parametrize("name", sorted({*Request._fields, "offset"}))
def test_every_search_option_passes_through(trees, name):
    trees.add_texts(["oak", "oak beam"], [{"kind": "wood"}] * 2)
    query, options = OPTIONS[name]
    options = options or {"statistics": trees.index.statistics(query) + trees.index.statistics(query)}
    hits = trees.index.search(query, 4, **options)
    plain = trees.index.search(query, 4, **{key: value for key, value in options.items() if key != name})
    assert (hits.ids, hits.scores) != (plain.ids, plain.scores)
    fixed = DiskBM25Retriever(index=trees.index, search_kwargs=options, score_key="score")
    for found in fixed.invoke(query), DiskBM25Retriever(index=trees.index, score_key="score").invoke(query, **options):
        assert (ids(found), [document.metadata["score"] for document in found]) == (hits.ids, hits.scores)
