"""One index, shards and the command line have the same methods and options, and give the same answers."""

import inspect
import shlex
from pathlib import Path

import pytest

from diskbm25 import Index, Reader, Shards, query
from diskbm25.analysis import Analyzer
from diskbm25.cli import verbs
from diskbm25.query import Request

from .conftest import write_lines


def options_of(method):
    """Its named arguments, and those that the annotation of its `**options` lists."""
    parameters = dict(inspect.signature(method).parameters)
    if (rest := parameters.pop("options", None)) is None:
        return set(parameters)
    group = getattr(query, rest.annotation.removeprefix("Unpack[").removesuffix("]"))
    return {*parameters, *group.__annotations__}


METHODS = {name: method for name, method in inspect.getmembers(Reader, inspect.isfunction) if name[0] != "_"}
QUERY_METHODS = sorted({name for name, method in METHODS.items() if "fields" in options_of(method)})
QUERY_METHODS += ["complete", "suggest"]
# `search` does the work of the first four, and statistics are the library's own.
VERBLESS = {"search_many", "expand", "highlight", "highlight_many", "statistics"}
SHARDS = verbs.commands["shards"]

# Each verb that reads, with what follows its index. Between them, the searches have every option.
CALLS = [
    "search 'sorted trees' -k 3 --offset 1 --match 1 --exclude pivot --variant bm25+ --delta 1 --k1 1 --b 0.5",
    "search 'hufman rank' --typos --prefix --synonyms synonyms.txt --fields title:3,text --width 30",
    "search 'tree -title:heap' --syntax --ids btree,heap,lsm --sort tags,-year",
    """search --all --where '{"year": {"$gte": 1970}}' --sort -year --group-by tags""",
    "search --queries queries.jsonl --group-by tags",
    "search 'sorted trees' --feedback --feedback-documents 3 --feedback-terms 5 --feedback-weight 0.7",
    "search 'sorted trees' --expanded",
    "search --queries queries.jsonl --feedback",
    "similar btree --terms 5 --fields text --sort year --group-by tags",
    "count --all --group-by tags",
    "count tre --prefix",
    "facets 'sorted trees' tags year=1950,1970,2000 --limit 3",
    "facets --all tags --exclude tree",
    "score 'rare wrods' idf btree bm25 --typos",
    "explain 'rare words' bm25 --k1 1",
    "complete ran",
    "suggest shortset paths",
    "get heap",
    "analyze Sorted trees",
    "frequency trees disk absent",
]


def assert_verbs_agree(cli, index, shards, *where):
    Path("synonyms.txt").write_text("huffman, heap\n")
    write_lines("queries.jsonl", {"id": "q", "text": "tree"})
    for verb, *rest in map(shlex.split, CALLS):
        for form in [], ["--json", *["--documents"] * ("--queries" in rest)]:
            expected = cli(verb, index, *rest, *form)
            assert (expected.status, expected.err, bool(expected.out)) == (0, "", True), (verb, rest)
            assert cli("shards", verb, shards, *rest, *form, *where) == expected, (verb, rest)


def assert_has_the_query_methods(sharded):
    for name in QUERY_METHODS:
        assert options_of(getattr(sharded, name)) == options_of(METHODS[name]), name


def test_search_takes_all_that_a_request_has():
    assert set(Request._fields) <= options_of(Reader.search)


def test_shards_have_each_query_method_with_all_its_options():
    assert_has_the_query_methods(Shards)


@pytest.mark.parametrize("group", [verbs, SHARDS], ids=["index", "shards"])
@pytest.mark.parametrize("name", sorted(set(QUERY_METHODS) - VERBLESS))
def test_each_query_method_is_a_verb_with_a_flag_for_each_option(group, name):
    wanted = options_of(METHODS[name]) - {"self", "query", "text", "id", "keys", "documents", "statistics"}
    wanted -= {"syntax", "typos", "prefix", "synonyms"} if name == "similar" else set()  # It has no text to read.
    assert wanted <= {parameter.name for parameter in group.commands[name].params}


def test_the_calls_cover_each_option_and_verb():
    flags = {word for call in CALLS if call.startswith("search") for word in call.split()}
    assert {f"--{name.replace('_', '-')}" for name in Request._fields} - flags == {"--statistics"}
    assert set(QUERY_METHODS) - VERBLESS <= {call.split()[0] for call in CALLS}


def test_each_verb_answers_from_shards_as_from_one_index(cli, notes, halves):
    assert_verbs_agree(cli, notes, halves)
    assert [shard["documents"] for shard in cli("shards", "stats", halves, "--json").json["shards"]] == [8, 8]


def test_shards_are_evaluated_as_one_index_is(cli, notes, halves):
    pytest.importorskip("ir_measures")
    Path("qrels").write_text("q 0 lsm 1\nq 0 heap 1\n")
    flags = "--queries", write_lines("q.jsonl", {"id": "q", "text": "tree"}), "--qrels", "qrels", "--json"
    plain, grouped = (cli("eval", notes, *flags, *more).json for more in ([], ["--group-by", "tags"]))
    assert cli("shards", "eval", halves, *flags, "--group-by", "tags").json == grouped != plain
    flags += "--feedback", "--feedback-weight", "0.9"
    assert cli("shards", "eval", halves, *flags).json == cli("eval", notes, *flags).json != plain


def test_the_expanded_query_is_the_librarys(cli, notes):
    with Index.open(notes, readonly=True) as index:
        terms = index.expand("tree", feedback_terms=3).terms
    flags = "search", notes, "tree", "--expanded", "--feedback-terms", 3, "--feedback-weight", 0.25
    assert cli(*flags, "--json").json == {"query": {"tree": 1}, "terms": terms, "weight": 0.25}
    rows = [["query", "tree", "0.7500"], *(["added", term, f"{share / 4:.4f}"] for term, share in terms.items())]
    assert [line.split() for line in cli(*flags).out.splitlines()] == rows
    assert "one query" in cli("search", notes, "--expanded", "--queries", write_lines("q", {"text": "tree"})).err


def test_shards_do_not_analyse_a_query_for_each_hit(cli, monkeypatch):
    for name in "ab":
        cli("index", name, write_lines("in", *({"id": f"{name}{n}", "text": "an oak"} for n in range(50))))
    analysed, stream, terms = [], Analyzer.stream, Analyzer.terms
    monkeypatch.setattr(Analyzer, "terms", lambda self, text: analysed.append(text) or terms(self, text))
    monkeypatch.setattr(Analyzer, "stream", lambda self, text: analysed.append(text) or stream(self, text))
    assert cli("shards", "search", "a,b", "oaks and elms", "-k", 100).out.count("an oak") == 100
    assert sum("oaks and elms" in text for text in analysed) == 2 * 3  # Each shard counts, ranks and marks.
