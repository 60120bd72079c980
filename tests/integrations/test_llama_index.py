import asyncio
import gc
import os
import random
from datetime import datetime

import pytest
import Stemmer
from llama_index.core import Document, MockEmbedding, VectorStoreIndex
from llama_index.core.llms import MockLLM
from llama_index.core.retrievers import QueryFusionRetriever
from llama_index.core.schema import (
    ImageNode,
    IndexNode,
    MediaResource,
    Node,
    NodeRelationship,
    RelatedNodeInfo,
    TextNode,
)
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.vector_stores import FilterOperator, MetadataFilter, MetadataFilters
from llama_index.core.vector_stores.utils import build_metadata_filter_fn

from diskbm25 import IndexNotFound, InvalidArgument, InvalidDocument, SettingsMismatch
from diskbm25.integrations import screening
from diskbm25.integrations.llama_index import DiskBM25Retriever


def passage(id, text, **metadata):
    source = {NodeRelationship.SOURCE: RelatedNodeInfo(node_id=id.partition("-")[0])}
    hidden = list(metadata)
    return TextNode(id_=id, text=text, metadata=metadata, relationships=source, excluded_embed_metadata_keys=hidden)


NODES = [
    passage("oak-1", "The oak bears acorns.", year=2018, tags=["tree", "hard"], by="Ann Lee"),
    passage("oak-2", "Acorns, acorns and more acorns.", year=2019, tags=["seed"], by="Bo Leeson"),
    passage("ash-1", "The ash bears keys, and never any acorns at all.", year=2021, tags=["tree"]),
]


def only(key, operator, value):
    return MetadataFilters(filters=[MetadataFilter(key=key, operator=operator, value=value)])


def ids(found):
    return [each.node_id for each in found]


def by_spaces(text):
    return text.split()


def test_scores_are_the_librarys(make_index):
    found = DiskBM25Retriever.from_defaults(nodes=NODES).retrieve("acorns")
    assert [each.node for each in found] == [NODES[1], NODES[0]]
    assert [each.score for each in found] == make_index([node.text for node in NODES]).search("acorns", 2).scores


def test_metadata_is_searched_as_it_would_be_embedded():
    node = TextNode(text="oak", metadata={"title": "quercus", "path": "secret"}, excluded_embed_metadata_keys=["path"])
    retriever = DiskBM25Retriever([node])
    assert (ids(retriever.retrieve("quercus")), retriever.retrieve("secret")) == ([node.node_id], [])


@pytest.mark.parametrize(
    "node",
    [
        TextNode(
            text="oak",
            embedding=[0.1, 0.2],
            metadata={"id": 1, "text": (1, 2), "at": datetime(2024, 5, 31), "deep": {"a": [None]}},
            relationships={NodeRelationship.CHILD: [NODES[0].as_related_node_info()]},
            start_char_idx=3,
            metadata_separator="|",
            text_template="{content} {metadata_str}",
        ),
        Document(text="oak", metadata={"a": 1}),
        ImageNode(text="oak", image="AAAA", image_mimetype="image/png"),
        IndexNode(text="oak", index_id="other", obj=NODES[0]),
        Node(
            text_resource=MediaResource(text="oak", url="https://example.com/oak"),
            image_resource=MediaResource(data=b"\x00\xff", mimetype="image/png"),
        ),
    ],
    ids=lambda node: type(node).__name__,
)
def test_a_node_comes_back_whole(node):
    retriever = DiskBM25Retriever([node])
    [back] = retriever.get_nodes([node.node_id, "none"])
    assert (type(back), back, back.hash) == (type(node), node, node.hash)
    assert len(retriever.retrieve("oak")) == 1


def test_from_defaults_takes_one_source():
    docstore = SimpleDocumentStore()
    docstore.add_documents(NODES)
    index = VectorStoreIndex(NODES, embed_model=MockEmbedding(4))
    for source in {"docstore": docstore}, {"index": index}, {"nodes": iter(NODES)}:
        assert ids(DiskBM25Retriever.from_defaults(**source).retrieve("keys")) == ["ash-1"]
    for sources in {}, {"index": index, "nodes": NODES}, {"docstore": SimpleDocumentStore()}:
        with pytest.raises(InvalidArgument):
            DiskBM25Retriever.from_defaults(**sources)


def test_analysis_arguments():
    nodes = [TextNode(id_="1", text="die Häuser")]
    german = DiskBM25Retriever(nodes, Stemmer.Stemmer("german"), "de")
    assert (ids(german.retrieve("Haus")), german.retrieve("die")) == (["1"], [])
    bare = DiskBM25Retriever(nodes, language="german", skip_stemming=True)
    assert [ids(bare.retrieve(word)) for word in ("Häuser", "Haus", "die")] == [["1"], [], []]
    assert ids(DiskBM25Retriever(NODES, Stemmer.Stemmer("english"), "english").retrieve("key")) == ["ash-1"]


@pytest.mark.parametrize(
    "options",
    [
        {"stemmer": Stemmer.Stemmer("german")},
        {"token_pattern": r"\S+"},
        {"language": ["the"]},
        {"existing_bm25": object()},
        {"filters": {"year": 2020}},
        {"similarity_top_k": 0},
        {"search_kwargs": {"k": 3}},
    ],
    ids=min,
)
def test_what_cannot_be_honoured_is_refused(options):
    with pytest.raises(InvalidArgument, match=min(options)):
        DiskBM25Retriever(NODES, **options)


# Filters

VALUES = ["", "a", "ab", "B", "2024-05-31", 0, 1, 1.0, 2.5, [], ["a"], ["a", "ab"], [1, 2], None]


def passes(test, metadata):
    """Raises `TypeError` if LlamaIndex could not make any one of the comparisons."""
    if isinstance(test, MetadataFilter):
        return build_metadata_filter_fn(lambda _: metadata, MetadataFilters(filters=[test]))("")
    answers = {str(number): int(passes(part, metadata)) for number, part in enumerate(test.filters)}
    flat = MetadataFilters(filters=[MetadataFilter(key=key, value=1) for key in answers], condition=test.condition)
    return build_metadata_filter_fn(lambda _: answers, flat)("")


def random_filters(rng, depth=2):
    parts = [
        random_filters(rng, depth - 1)
        if depth and rng.random() < 0.2
        else MetadataFilter(
            key=rng.choice(["any", "word", "number", "list", "any.b"]),
            operator=rng.choice(list(FilterOperator)),
            value=rng.choice(VALUES),
        )
        for _ in range(rng.choice([0, 1, 1, 1, 1, 2, 2, 3]))
    ]
    return MetadataFilters(filters=parts, condition=rng.choice(["and", "or", "not"]))


def test_filters_mean_what_they_do_to_llama_index():
    rng = random.Random(1)
    columns = {
        "word": [*VALUES[:5], None],
        "number": [*VALUES[5:9], True, None],
        "list": [*VALUES[9:], [True], [["a"]], [None]],
    }
    odd = [*VALUES, True, False, {"b": 1}, {"a": 1}, {}, [{"b": 1}], [None], [["a"]]]
    metas = [{"any": value, **{key: rng.choice(values) for key, values in columns.items()}} for value in odd]
    nodes = [passage(str(number), "oak", **meta) for number, meta in enumerate([{}, {"any.b": 1}, *metas])]
    retriever = DiskBM25Retriever(nodes[:1], similarity_top_k=100)
    retriever.insert_nodes(nodes[1:])
    compared = 0
    while compared < 700:
        retriever.filters = random_filters(rng)
        try:
            expected = [node.node_id for node in nodes if passes(retriever.filters, node.metadata)]
        except TypeError:
            continue
        assert ids(retriever.retrieve("oak")) == expected, retriever.filters
        compared += 1


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (only("year", ">=", 2019), ["oak-2", "ash-1"]),
        (only("year", "nin", [2019, 2021]), ["oak-1"]),
        (only("tags", "contains", "tree"), ["oak-1", "ash-1"]),
        (only("tags", "all", ["tree", "hard"]), ["oak-1"]),
        (only("tags", "any", ["seed", "hard"]), ["oak-2", "oak-1"]),
        (only("by", "is_empty", None), ["ash-1"]),
        (only("doc_id", "==", "ash"), ["ash-1"]),
        (only("node_id", "!=", "oak-2"), ["oak-1", "ash-1"]),
    ],
)
def test_usual_filters_read_no_nodes(filters, expected, monkeypatch):
    monkeypatch.setattr(screening, "MOST_IN_DOUBT", 0)
    assert ids(DiskBM25Retriever(NODES, filters=filters).retrieve("acorns")) == expected


def test_a_text_match_reads_a_bounded_number_and_follows_changes(monkeypatch):
    monkeypatch.setattr(screening, "MOST_IN_DOUBT", 2)
    retriever = DiskBM25Retriever(NODES, filters=only("by", "text_match_insensitive", "LEES"))
    assert ids(retriever.retrieve("acorns")) == ["oak-2"]
    retriever.insert_nodes([passage("elm-1", "acorns", by="Cy Lees", year=2030)])
    with pytest.raises(InvalidArgument, match="cannot answer this filter for 3 documents"):
        retriever.retrieve("acorns")
    retriever.filters.filters.append(MetadataFilter(key="year", operator=">", value=2020))
    assert ids(retriever.retrieve("acorns")) == ["elm-1"]


def test_a_number_saved_as_text_is_named_and_not_passed_over():
    retriever = DiskBM25Retriever([*NODES, passage("odd", "acorns", year="2020")], filters=only("year", ">", 2019))
    with pytest.raises(InvalidArgument, match="'odd'"):
        retriever.retrieve("acorns")


@pytest.mark.parametrize(
    ("query", "options", "expected"),
    [
        ("acrons", {"typos": True}, ["oak-2", "oak-1"]),
        ('"bears acorns"', {"syntax": True}, ["oak-1"]),
        ("samaras", {"synonyms": {"samaras": ["keys"]}}, ["ash-1"]),
        ("acorns", {"where": {"meta.by": {"$prefix": "Ann"}}}, ["oak-1"]),
        ("keys", {"feedback": True}, ["ash-1", "oak-1"]),
        ("acorns", {"group_by": "ref_doc_id"}, ["oak-2", "ash-1"]),
        ("acorns", {"sort": ["-meta.year"]}, ["ash-1", "oak-2"]),
    ],
)
def test_search_options(query, options, expected):
    assert ids(DiskBM25Retriever(NODES, search_kwargs=options).retrieve(query)) == expected


# Changing and keeping


def test_insert_and_delete():
    retriever = DiskBM25Retriever(NODES, similarity_top_k=9)
    for nodes in [passage("new", "acorns"), "text"], [passage("bad", "acorns", a=object())], NODES[0]:
        with pytest.raises(InvalidDocument):
            retriever.insert_nodes(nodes)
    retriever.insert_nodes([passage("ash-1", "keys"), TextNode(id_="lone", text="acorns")])
    with pytest.raises(InvalidArgument):
        retriever.delete_ref_doc(retriever.get_nodes("lone")[0].ref_doc_id)
    assert sorted(ids(retriever.retrieve("acorns"))) == ["lone", "oak-1", "oak-2"]
    assert (retriever.delete_ref_doc("oak"), retriever.delete_nodes(["lone", "none"])) == (2, 1)
    assert ids(retriever.retrieve("acorns keys")) == ["ash-1"]


def test_async():
    async def use(retriever):
        await retriever.ainsert_nodes(NODES)
        assert await retriever.aget_nodes(["ash-1"]) == NODES[2:]
        assert await retriever.adelete_ref_doc("ash") == await retriever.adelete_nodes(["oak-2"]) == 1
        return await retriever.aretrieve("acorns")

    assert ids(asyncio.run(use(DiskBM25Retriever()))) == ["oak-1"]


def test_persist_keeps_nodes_and_options_beside_other_files(tmp_path):
    (tmp_path / "docstore.json").write_text("{}")
    options = {"similarity_top_k": 1, "filters": only("year", ">", 2019), "search_kwargs": {"typos": True}}
    DiskBM25Retriever(NODES, **options).persist(tmp_path)
    loaded = DiskBM25Retriever.from_persist_dir(tmp_path)
    assert {name: getattr(loaded, name) for name in options} == options
    assert ids(loaded.retrieve("acrons")) == ["ash-1"]
    loaded.delete_ref_doc("ash")
    loaded.persist(tmp_path)
    assert ids(DiskBM25Retriever.from_persist_dir(tmp_path, filters=None).retrieve("acorns keys")) == ["oak-2"]


def test_persist_replaces_what_was_saved_unless_the_settings_differ(tmp_path):
    folder = tmp_path / "new" / "folder"
    with pytest.raises(IndexNotFound):
        DiskBM25Retriever.from_persist_dir(folder)
    DiskBM25Retriever(NODES[:2], analyzer=by_spaces).persist(folder)
    DiskBM25Retriever(NODES[2:], analyzer=by_spaces).persist(folder)
    with pytest.raises(SettingsMismatch):
        DiskBM25Retriever(NODES).persist(folder)
    assert ids(DiskBM25Retriever.from_persist_dir(folder, analyzer=by_spaces).retrieve("The")) == ["ash-1"]


def test_an_index_in_place_keeps_its_language(tmp_path):
    DiskBM25Retriever([TextNode(id_="1", text="Häuser")], language="de", persist_dir=tmp_path)
    assert ids(DiskBM25Retriever.from_persist_dir(tmp_path).retrieve("Haus")) == ["1"]


def test_a_temporary_index_lasts_as_long_as_it_is_used():
    shared = DiskBM25Retriever(existing_bm25=DiskBM25Retriever(NODES).index, filters=only("year", "==", 2021))
    folder = shared.index.path
    gc.collect()
    assert ids(shared.retrieve("acorns")) == ["ash-1"] and os.path.exists(folder)
    del shared
    gc.collect()
    assert not os.path.exists(folder)


# Among LlamaIndex's other parts


@pytest.mark.parametrize("use_async", [False, True])
def test_fusion_merges_our_nodes_with_a_vector_indexs(use_async):
    vectors = VectorStoreIndex(NODES, embed_model=MockEmbedding(4))
    fusion = QueryFusionRetriever(
        [vectors.as_retriever(similarity_top_k=3), DiskBM25Retriever.from_defaults(vectors)],
        llm=MockLLM(),  # It answers with its prompt, so the second query is "keys".
        query_gen_prompt="keys",
        num_queries=2,
        mode="reciprocal_rerank",
        similarity_top_k=9,
        use_async=use_async,
    )
    found = ids(fusion.retrieve("ash"))
    assert (found[0], sorted(found)) == ("ash-1", ["ash-1", "oak-1", "oak-2"])


def test_an_index_node_leads_to_its_object():
    retriever = DiskBM25Retriever([IndexNode(text="keys", index_id="a")], object_map={"a": DiskBM25Retriever(NODES)})
    assert ids(retriever.retrieve("keys")) == ["ash-1"]
