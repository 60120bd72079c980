import json
import shlex
from contextlib import redirect_stdout
from datetime import date

import pytest

from diskbm25 import VARIANTS, Index
from diskbm25.analysis import Analyzer
from diskbm25.cli import main

from ..memory import peak_memory
from .conftest import write_lines

QUERY = "sorted trees on disk"
NARROWING = [
    ("", {}),
    ("""--where '{"year": {"$gte": 1970}}'""", {"where": {"year": {"$gte": 1970}}}),
    ("--ids heap,lsm,absent", {"ids": ["heap", "lsm"]}),
    ("--ids ''", {"ids": []}),
    ("--match all", {"match": "all"}),
    ("--match 2", {"match": 2}),
    ("--exclude merges --exclude pivot", {"exclude": "merges pivot"}),
]
RANKING = [
    ("--k1 0 --b 0", {"k1": 0, "b": 0}),
    *((f"--variant {variant} --delta 1", {"variant": variant, "delta": 1}) for variant in VARIANTS),
]


@pytest.fixture
def index(notes):
    with Index.open(notes) as index:
        yield index


def as_json(hits):
    return {"hits": [{"id": id, "score": score, "document": document} for id, score, document in hits]}


@pytest.mark.parametrize(("flags", "options"), [*NARROWING, *RANKING, ("-k 2 --offset 1", {"k": 2, "offset": 1})])
def test_search_and_similar_give_what_the_library_does(cli, index, flags, options):
    flags = [*shlex.split(flags), "--json"]
    assert cli("search", index.path, QUERY, *flags).json == as_json(index.search(QUERY, **options))
    similar = index.similar("btree", terms=3, **options)
    assert cli("similar", index.path, "btree", "--terms", 3, *flags).json == as_json(similar)


@pytest.mark.parametrize(("flags", "options"), NARROWING)
def test_count(cli, index, flags, options):
    assert cli("count", index.path, *QUERY.split(), *shlex.split(flags)).out == f"{index.count(QUERY, **options)}\n"


@pytest.mark.parametrize(("flags", "options"), RANKING)
def test_score_and_explain(cli, index, flags, options):
    flags = [*flags.split(), "--term", "heap:2", "--json"]
    scores = index.score({QUERY: 1, "heap": 2}, ["lz77", "heap"], **options)
    assert cli("score", index.path, QUERY, "lz77", "heap", *flags).json == {
        "scores": [{"id": "lz77", "score": scores[0]}, {"id": "heap", "score": scores[1]}]
    }
    why = cli("explain", index.path, QUERY, "heap", *flags).json
    assert why["score"] == scores[1] == pytest.approx(sum(term["share"] for term in why["terms"]))


def test_count_takes_weighted_terms(cli, index):
    assert cli("count", index.path, "disk", "--term", "rare:2").out == f"{index.count('disk rare')}\n"


def test_weighted_terms_add_to_the_query_or_stand_for_it(cli, index):
    assert cli("search", index.path, "disk", "--term", "disk:2", "--json").json == as_json(index.search({"disk": 3}))
    assert cli("search", index.path, "--term", "disk:.5", "--json").json == as_json(index.search({"disk": 0.5}))


def test_a_pipe_gets_one_line_a_hit(cli):
    records = [{"id": "a,b", "title": "Oak", "text": "one\ntwo\tthree"}, {"id": "c", "title": "oak oak", "text": None}]
    cli("index", "new", write_lines("in", *records), "--b", 0, "--k1", 1)
    assert cli("search", "new", "--", "-oak").out == "1\tc\t0.2431\toak oak\n2\ta,b\t0.1823\tOak | one two three\n"
    assert cli("search", "new", "oak", "--offset", 1, "--width", 8).out == "2\ta,b\t0.1823\tOak |…\n"
    assert cli("count", "new", "oak", "--ids", '"a,b"').out == "1\n"
    assert cli("search", "new", "") == (0, "", "No hits.\n")


def test_hits_without_stored_documents(cli):
    cli("index", "new", write_lines("in", {"id": 7, "text": "oak"}), "--no-store")
    assert cli("search", "new", "oak").out == "1\t7\t0.2877\t\n"
    assert cli("search", "new", "oak", "--json").json["hits"][0]["document"] is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Missing argument 'QUERY'"),
        (["x", "--where", "year=1970"], "not a JSON object"),
        (["x", "--where", "[" * 200_000], "nested too deeply"),
        (["x", "--where", '{"month": 1}'], "use tags (str), year (int)"),
        (["x", "--term", "oak"], "a word and its weight"),
        (["x", "--term", "oak:-1"], "a weight other than 0"),
        (["x", "--match", "most"], '"any", "all"'),
        (["x", "-k", "-1"], "k must be"),
    ],
)
def test_bad_options_name_their_cause(cli, notes, arguments, cause):
    done = cli("search", notes, *arguments)
    assert done.status != 0
    assert cause in done.err


def test_control_characters_never_reach_the_terminal(cli):
    nasty = "\x1b[2J\x07\x7f\x9b\u202e\u2066\ud800\r"
    record = {"id": nasty, "text": f"oak {nasty} elm", nasty.replace("\ud800", ""): "oak"}
    runs = [cli("index", "new", write_lines("in", record, {"id": "b", "text": "oak"}))]
    for flags in [], ["--json"]:
        for verb, *rest in (
            ["search", "oak"],
            ["similar", "b"],
            ["get", nasty],
            ["stats"],
            ["score", "oak", nasty],
            ["explain", "oak", nasty],
            ["stats", nasty],
        ):
            runs.append(cli(verb, "new", *rest, *flags))
    runs.append(cli("stats", "\x1b[2J\u202e"))
    for done in runs:
        shown = done.out + done.err
        assert "u202e" in shown
        assert not set(shown) & (set(nasty) - set("[2J"))
    assert cli("get", "new", nasty).json == record


def test_json_is_strict_whatever_python_stored(cli):
    with Index.create("new") as index:
        index.add([{"id": 1, "text": "é", "x": [float("nan"), date(2020, 1, 2), b"ab", {3}, {(1,): 2**70}]}])
    assert cli("get", "new", 1).json == {"id": 1, "text": "é", "x": [None, "2020-01-02", "YWI=", [3], {"[1]": 2**70}]}


@pytest.mark.parametrize(
    "command", ["search i oak", "search i oak --json", "similar i 0 --json", "search i --queries q --documents --json"]
)
def test_few_documents_are_held_at_a_time(cli, command):
    padding = "x" * 100_000
    with Index.create("i") as index:
        index.add({"id": number, "text": "oak", "padding": padding} for number in range(51))
    write_lines("q", *({"id": number, "text": "oak"} for number in range(2)))
    cli(*command.split(), "-k", 1)  # So that imports are not counted.
    with open("out", "w") as out, redirect_stdout(out), peak_memory() as peak, pytest.raises(SystemExit, match="0"):
        main([*command.split(), "-k", "50"])
    assert peak.bytes < 25 * len(padding)
    with open("out") as out:
        if "--json" in command:
            assert {tuple(hit["document"]["padding"] for hit in json.loads(line)["hits"]) for line in out} == {
                (padding,) * 50
            }
        else:
            assert len(list(out)) == 50


def test_a_query_is_not_analysed_for_each_hit(cli, monkeypatch):
    with Index.create("i") as index:
        index.add({"id": number, "text": "an oak"} for number in range(200))
    analysed, stream, terms = [], Analyzer.stream, Analyzer.terms
    monkeypatch.setattr(Analyzer, "terms", lambda self, text: analysed.append(text) or terms(self, text))
    monkeypatch.setattr(Analyzer, "stream", lambda self, text: analysed.append(text) or stream(self, text))
    assert cli("search", "i", "oaks and elms", "-k", 200).out.count("an oak") == 200
    assert sum("oaks and elms" in text for text in analysed) == 2  # Once to rank, and once for all of the snippets.


def test_a_snippet_follows_dotted_fields(cli):
    with Index.create("nested", fields=["place.town", "people.name"]) as index:
        index.add([{"id": 1, "place": {"town": "Oak\nHill"}, "people": [{"name": "Ann"}, {"name": "Bo"}]}])
    assert cli("search", "nested", "ann").out.endswith("\tOak Hill | Ann, Bo\n")
