import asyncio
import pickle

import pytest
from langchain_core.documents import Document
from langchain_core.indexing import InMemoryRecordManager
from langchain_core.indexing import index as keep_in_step
from langchain_core.runnables import ConfigurableField

from diskbm25 import Index, InvalidArgument, InvalidDocument
from diskbm25.integrations.langchain import DiskBM25DocumentIndex, DiskBM25Retriever

from ..format.test_released import unpack

NOTES = [
    {"id": "a1", "text": "oak", "tenant": "a", "year": 1},
    {"id": "a2", "text": "oak", "tenant": "a", "year": 2},
    {"id": "b1", "text": "oak", "tenant": "b", "year": 1},
    {"id": "none", "text": "oak", "year": 1},
]
EVERY_ID = [note["id"] for note in NOTES]


def ids(documents):
    return [document.id for document in documents]


@pytest.fixture(params=[{"tenant": str, "year": int}, {"*": "any"}], ids=["typed", "any"])
def index(request, make_index):
    index = make_index(filters=request.param)
    index.add(NOTES)
    return index


@pytest.fixture(params=[DiskBM25Retriever, DiskBM25DocumentIndex])
def ours(request, index):
    return request.param(index=index, scope={"tenant": "a"})


def test_no_option_widens_a_search(ours):
    cases = [
        ({}, ["a1", "a2"]),
        ({"filter": None}, ["a1", "a2"]),
        ({"where": {}}, ["a1", "a2"]),
        ({"filter": {"year": 1}}, ["a1"]),
        ({"filter": {"tenant": "b"}}, []),
        ({"where": {"$or": [{"tenant": "b"}, {"year": 2}]}}, ["a2"]),
        ({"ids": ["b1", "a1"]}, ["a1"]),
        ({"sort": "-year", "group_by": "tenant"}, ["a2"]),
    ]
    names = {name: ConfigurableField(id=name) for name in ("search_kwargs", "filter")}
    for options, expected in cases:
        assert ids(ours.invoke("oak", **options)) == ids(asyncio.run(ours.ainvoke("oak", **options))) == expected
        assert ids(ours.bind(**options).invoke("oak")) == expected
        config = {"configurable": {"search_kwargs": options, "filter": None, "scope": None}}
        assert ids(ours.configurable_fields(**names).invoke("oak", config)) == expected
    assert ids(ours.invoke("tenant:b OR year:1", syntax=True)) == ["a1"]


def test_a_call_replaces_the_filter_and_not_the_scope(index):
    retriever = DiskBM25Retriever(index=index, scope={"tenant": "a"}, filter={"year": 2})
    assert (ids(retriever.invoke("oak")), ids(retriever.invoke("oak", filter={"year": 1}))) == (["a2"], ["a1"])


@pytest.mark.parametrize(
    "replace",
    [
        lambda ours: ours.invoke("oak", scope=None),
        lambda ours: ours.configurable_fields(scope=ConfigurableField(id="scope")),
        lambda ours: ours.configurable_fields(k=ConfigurableField(id="k")).configurable_fields(
            scope=ConfigurableField(id="scope")
        ),
        lambda ours: ours.configurable_fields(search_kwargs=ConfigurableField(id="options")).invoke(
            "oak", {"configurable": {"options": {"scope": {"tenant": "b"}}}}
        ),
        lambda ours: setattr(ours, "scope", None),
    ],
)
def test_replacing_the_scope_is_refused(ours, replace):
    with pytest.raises(ValueError, match="scope"):
        replace(ours)


def test_the_scope_is_a_copy_and_is_pickled(index):
    scope = {"tenant": {"$in": ["a"]}}
    retriever = DiskBM25Retriever(index=index, scope=scope)
    scope["tenant"]["$in"].append("b")
    loaded = pickle.loads(pickle.dumps(retriever))
    with loaded.index:
        assert ids(retriever.invoke("oak")) == ids(loaded.invoke("oak")) == ["a1", "a2"]


@pytest.mark.parametrize("scope", [{}, {"tenant": {"$like": "a"}}, {"tenant": ["a"]}])
def test_a_wrong_scope_is_refused_at_once(index, scope):
    with pytest.raises(InvalidArgument):
        DiskBM25Retriever(index=index, scope=scope)


def test_getting(ours, index):
    assert ids(ours.get_by_ids(["b1", "a2", "none", "absent", "a1"])) == ["a2", "a1"]
    assert ids(asyncio.run(DiskBM25DocumentIndex(index=index, scope={"tenant": "b"}).aget(EVERY_ID))) == ["b1"]


@pytest.mark.parametrize("which", [{"ids": ["a1", "b1", "none"]}, {"ids": "a1"}, {"filter": {"year": 1}}])
def test_deleting(ours, index, which):
    assert ours.delete(**which) in (1, {"num_deleted": 1, "num_failed": 0})
    assert list(index) == ["a2", "b1", "none"]


@pytest.mark.parametrize(
    "which",
    [{}, {"filter": {}}, {"filter": {"$and": [{}]}}, {"ids": ["a1"], "filter": {"year": 1}}, {"ids": {"a1": 1}}],
)
def test_a_delete_that_does_not_say_what_is_refused(ours, index, which):
    with pytest.raises(InvalidArgument):
        ours.delete(**which)
    assert list(index) == EVERY_ID


def test_what_is_added_is_in_scope(ours, index):
    elm = Document("elm")
    [own] = ours.add_documents([elm])
    [other] = DiskBM25Retriever(index=index, scope={"tenant": "b"}).add_documents([elm])
    ours.add_texts(["elm", "elm"], [{"tenant": "a"}, {"tenant": ["a"]}], ids=["a1", "a2"])
    assert ids(ours.invoke("elm")) == [own, "a1", "a2"]
    assert (index.get(own)["tenant"], index.get(other)["tenant"], elm.metadata) == ("a", "b", {})


@pytest.mark.parametrize(
    ("id", "metadata"),
    [("b1", {}), ("b1", {"tenant": "a"}), ("none", {}), ("new", {"tenant": "b"}), ("a1", {"tenant": ["a", "b"]})],
)
def test_nothing_is_written_outside_the_scope(ours, index, id, metadata):
    with pytest.raises(InvalidDocument, match="scope"):
        ours.add_documents([Document("elm"), Document("elm", id=id, metadata=metadata)])
    assert list(index.documents()) == NOTES


def test_true_is_not_the_tenant_1_and_keys_may_be_nested(make_index):
    retriever = DiskBM25Retriever(index=make_index(filters={"*": "any"}), scope={"owner.number": 1})
    for owner in {"number": True}, {"number": [True]}, [{"number": 1}, {"number": 2}]:
        with pytest.raises(InvalidDocument, match="scope"):
            retriever.add_texts(["elm"], [{"owner": owner}])
    added = retriever.add_texts(["elm", "elm"], [{"owner": {"number": 1}}, {"owner": {"name": "Ann"}}])
    assert ids(retriever.invoke("elm")) == added


def test_a_scope_with_operators_reads_and_deletes_but_does_not_add(index):
    retriever = DiskBM25Retriever(index=index, scope={"tenant": {"$in": ["a", "b"]}})
    with pytest.raises(InvalidArgument, match="plain values"):
        retriever.add_texts(["elm"])
    assert (retriever.delete(EVERY_ID), list(index)) == (3, ["none"])


def test_a_full_cleanup_leaves_other_tenants_alone_even_if_its_records_name_them(index):
    records = InMemoryRecordManager("shared")
    records.update(EVERY_ID)
    store = DiskBM25DocumentIndex(index=index, scope={"tenant": "a"})
    keep_in_step([Document("elm")], records, store, cleanup="full", key_encoder="sha256")
    assert list(index) == ["b1", "none", *records.list_keys()]


@pytest.mark.filterwarnings("ignore::diskbm25.StemmerChanged")
def test_on_an_index_of_the_first_release(tmp_path):
    with Index.open(unpack("english", tmp_path)) as index:
        others = list(index)
        store = DiskBM25DocumentIndex(index=index, scope={"n": 1066})
        store.upsert([Document("elm", id="new")])
        assert ids(store.get([*others, "new"])) == ["new"]
        assert store.delete([*others, "new"])["num_deleted"] == 1
        assert (list(index), index.stats().format) == (others, 1)
