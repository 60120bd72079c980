"""`search` and `facets` give the library's answers, in replies of a bounded size."""

import pytest

from diskbm25 import Index, query
from diskbm25.mcp import limits

from .conftest import SAMPLE, SETTINGS, connected

# Each option, with a query whose hits or scores it changes.
OPTIONS = [
    ("tree", {"where": {"year": {"$gte": 1975}}}),
    ("tree", {"ids": ["heap", "lsm"]}),
    ("sorted tree", {"match": "all"}),
    ("sorted tree disk", {"match": 2}),
    ("tree", {"exclude": "heap"}),
    ("tree -heap", {"syntax": False}),
    ("hufman tree", {"typos": True}),
    ("ran", {"prefix": True}),
    ("tree", {"fields": ["title"]}),
    ("tree", {"fields": {"title": 3, "text": 1}}),
    ("heap", {"synonyms": {"heap": ["huffman"]}}),
    ("tree", {"sort": ["-year"]}),
    ("tree", {"group_by": "tags"}),
    ("tree", {"variant": "bm25+", "delta": 2}),
    ("tree", {"k1": 0.2, "b": 0.1}),
]


def test_the_tools_are_read_only_and_take_each_of_a_requests_options(notes):
    tools = notes.tools()
    assert list(tools) == ["search", "get", "facets"]
    assert all(tool.annotations.read_only_hint and not tool.annotations.open_world_hint for tool in tools.values())
    options = set(query.Options.__annotations__) - {"statistics"}
    assert tools["search"].input_schema["properties"].keys() == options | {"query", "all", "k", "offset"}
    assert tools["facets"].input_schema["properties"].keys() >= query.Narrowing.__annotations__.keys()
    assert {name for _, given in OPTIONS for name in given} == options


@pytest.mark.parametrize(("words", "options"), OPTIONS, ids=lambda each: "-".join(each) if type(each) is dict else "")
def test_each_option_has_its_effect(notes, words, options):
    expected = notes.index.search(words, **{"syntax": True, **options})
    hits = notes("search", query=words, **options)["hits"]
    assert [(hit["id"], hit["score"]) for hit in hits] == [(id, round(score, 3)) for id, score, _ in expected]
    assert hits != notes("search", query=words)["hits"]


def test_the_description_has_this_indexs_fields_and_filters(serving):
    documents = [{"id": "a", "body": "oak", "year": 1, "meta": {"maker": {"town": "Ely"}}, "other": 2}]
    tools = serving(documents, fields=["body"], filters={"year": int, "meta.*": "any"}).tools()
    assert "Searched fields: body." in tools["search"].description
    assert '"exact phrase"' in tools["search"].description
    for name in "search", "facets":
        assert "Filters: year (int)." in tools[name].description
        assert "meta. is a filter of any type, such as meta.maker.town." in tools[name].description


def test_paging_reaches_every_document(notes):
    seen, reply = [], {"next_offset": 0}
    while "next_offset" in reply:
        reply = notes("search", all=True, k=5, offset=reply["next_offset"])
        seen += [hit["id"] for hit in reply["hits"]]
    assert (seen, reply["total"]) == ([each["id"] for each in SAMPLE], 16)


def test_arguments_may_be_sent_as_models_send_them(notes):
    assert notes.ids(query="tree", k="2", where=None, ids=[], fields=[], all=False) == notes.ids(query="tree")[:2]


def test_an_unknown_word_is_pointed_out_and_not_replaced(notes):
    reply = notes("search", query="hufman")
    assert (reply["total"], reply["hits"]) == (0, [])
    assert reply["notes"][0].endswith("huffman")
    assert "notes" not in notes("search", query='tags:trees title:tree year:>=1900 -heap huffm* OR "sorted tree"~9')


def test_the_snippet_is_from_the_field_that_matches(serving):
    document = {"id": "a", "title": "Elm", "text": "Ash is\n pale.", "remark": "Oak lasts."}
    assistant = serving([document], fields=["title", "text", "remark"])
    snippets = [assistant("search", query=word)["hits"][0]["snippet"] for word in ("ash", "oak", "elm")]
    assert snippets == ["Ash is pale.", "Oak lasts.", "Ash is pale."]


def test_facets_count_values_and_ranges(notes):
    reply = notes("facets", query="tree", keys=["tags"], ranges={"year": [1900, 1970, 2030]}, limit=2)
    expected = notes.index.facets("tree", {"tags": None, "year": [1900, 1970, 2030]}, limit=2)
    assert reply["total"] == notes.index.count("tree")
    assert [(row["value"], row["count"]) for row in reply["facets"]["tags"]] == list(expected["tags"].items())
    assert [(row["from"], row["count"]) for row in reply["facets"]["year"]] == list(expected["year"].items())
    assert notes("facets", keys=["tags"])["total"] == 16


def test_replies_are_bounded_whatever_the_documents_size(serving):
    wide = {f"key{n}": "x" * 5000 for n in range(100)}
    tags = [f"{n} {'y' * 300}" for n in range(100)]
    documents = [
        {"id": f"{n}{'i' * 200}", "title": "oak " * 5000, "text": '\x01"oak\\' * 9000, "a": tags, "b": tags, **wide}
        for n in range(50)
    ]
    assistant = serving(documents, fields=["title", "text"], filters={"a": str, "b": str})
    for tool, arguments in {
        "search": {"query": "oak", "k": 50},
        "facets": {"keys": ["a", "b"], "limit": 100},
        "get": {"id": documents[0]["id"], "length": limits.LONGEST_PART},
    }.items():
        assert limits.REPLY / 2 < len(assistant.text(tool, **arguments)) <= limits.REPLY, tool
    reply = assistant("search", query="oak", k=50)
    assert reply["next_offset"] == len(reply["hits"]) < 50
    assert len(assistant.error("search", query="oak", where={"z" * 100_000: 1})) < 2 * limits.MESSAGE


def test_values_that_json_lacks_are_sent(serving):
    assistant = serving([{"id": "caf\udce9", "text": "oak", "size": float("nan"), "raw": b"\0"}], fields=["text"])
    [hit] = assistant("search", query="oak")["hits"]
    assert (hit["id"], hit["values"]) == ("caf\udce9", {"size": None})


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("search", {}, '"all": true'),
        ("search", {"query": "tree", "all": True}, '"match": "all"'),
        ("search", {"q": "tree"}, "The arguments are query, all"),
        ("search", {"query": "tree", "k": 500}, "<= 50"),
        ("search", {"query": "tree", "where": {"author": "x"}}, "year"),
        ("search", {"query": "tree", "where": {"year": "soon"}}, "whole number"),
        ("search", {"query": "tree", "fields": ["body"]}, "use title, text"),
        ("facets", {"keys": ["author"]}, "tags"),
        ("facets", {}, "missing required field `keys`"),
        ("get", {"id": "nothing"}, "search again"),
        ("get", {"id": "heap", "start": 10**30}, "past the end"),
        ("get", {"id": "heap", "field": "body"}, "title"),
        ("get", {"id": "heap", "line": 2}, "no numbered lines"),
        ("get", {"id": "heap", "page": 2}, "no pages"),
        ("delete", {"id": "heap"}, "use search, get, facets"),
    ],
)
def test_an_error_says_what_to_do(notes, tool, arguments, words):
    assert words in notes.error(tool, **arguments)


def test_an_index_without_positions_answers_what_it_can(serving):
    assistant = serving(SAMPLE, **SETTINGS, positions=False)
    tool = assistant.tools()["search"]
    assert "diskbm25 reindex" in tool.description
    assert not {"typos", "prefix", "fields"} & tool.input_schema["properties"].keys()
    words = "tree -heap year:>=1960"
    reply = assistant("search", query=words, typos=True, fields=["title"])
    assert [hit["id"] for hit in reply["hits"]] == assistant.index.search(words, syntax=True).ids != []
    assert "Ignored typos, fields" in reply["notes"][0]
    assert "Join plain words with AND" in assistant.error("search", query='"sorted tree"')
    assistant.index.reindex(positions=True)
    assert assistant.ids(query='"rare words"') == assistant.index.search('"rare words"', syntax=True).ids != []


def test_an_index_that_stores_nothing_gives_ids(serving):
    assistant = serving(SAMPLE, **SETTINGS, store=False)
    assert assistant("search", query="huffman")["hits"][0].keys() == {"id", "score"}
    assert "stores no text" in assistant.error("get", id="heap")


def test_shards_answer_as_one_index_does_to_a_client_that_shakes_hands(notes, tmp_path):
    for name, half in ("a", SAMPLE[:8]), ("b", SAMPLE[8:]):
        with Index.create(tmp_path / name, **SETTINGS) as index:
            index.add(half)
    with connected(f"{tmp_path / 'a'},{tmp_path / 'b'}", mode="legacy") as shards:
        assert shards.tools() == notes.tools()
        for words, options in OPTIONS:
            assert shards("search", query=words, **options) == notes("search", query=words, **options)
        assert shards("facets", keys=["tags"]) == notes("facets", keys=["tags"])
        assert shards("get", id="heap") == notes("get", id="heap")
