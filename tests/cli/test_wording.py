"""The flags that change what a query stands for, and the verbs that complete and correct."""

import shlex
from pathlib import Path

import pytest

from diskbm25 import Index, InvalidArgument, Tokens, limits
from diskbm25.frontend.synonyms import read_synonyms
from diskbm25.search.facts import LocalFacts
from diskbm25.sources import BadInput

from .conftest import SAMPLE, write_lines

CASES = [
    ('"rare words" -title:bm25', ["--syntax"], {"syntax": True}, "idf"),
    ("hufman", ["--typos"], {"typos": True}, "huffman"),
    ("quicks", ["--prefix"], {"prefix": True}, "quicksort"),
    ("heap", ["--fields", "title:0,text:2.5"], {"fields": {"text": 2.5}}, "dijkstra"),
    ("priority queue", ["--synonyms", "synonyms.txt"], {"synonyms": {"priority queue": ["heap"]}}, "heap"),
]


@pytest.mark.parametrize(("query", "flags", "options", "best"), CASES)
def test_each_verb_takes_the_flags(cli, notes, halves, query, flags, options, best):
    Path("synonyms.txt").write_text("heap, priority queue\n")
    with Index.open(notes) as index:
        hits = index.search(query, **options)
    assert hits.ids[0] == best
    assert [hit["score"] for hit in cli("search", notes, query, *flags, "--json").json["hits"]] == hits.scores
    assert cli("shards", "search", halves, query, *flags) == cli("search", notes, query, *flags)
    assert cli("count", notes, query, *flags, "--json").json == {"count": len(hits)}
    assert cli("score", notes, query, best, *flags, "--json").json["scores"][0]["score"] == pytest.approx(
        hits.scores[0]
    )
    assert cli("explain", notes, query, best, *flags, "--json").json["score"] == pytest.approx(hits.scores[0])
    queries = write_lines("queries.jsonl", {"id": "q", "text": query})
    assert [hit["id"] for hit in cli("search", notes, "--queries", queries, *flags, "--json").json["hits"]] == hits.ids


def test_eval_takes_the_flags(cli, notes):
    pytest.importorskip("ir_measures")
    Path("qrels").write_text("q 0 huffman 1\n")
    arguments = "eval", notes, "--queries", write_lines("q.jsonl", {"id": "q", "text": "hufman"}), "--qrels", "qrels"
    assert [cli(*arguments, *flags, "--json").json["best"]["measures"]["MAP"] for flags in ([], ["--typos"])] == [0, 1]


def test_a_snippet_is_around_what_matched(cli, notes, halves):
    for verb in ["search", notes], ["shards", "search", halves]:
        assert "quadratic" in cli(*verb, "quadartic", "--typos", "--width", 20).out
        assert cli(*verb, "quicksort", "--fields", "title").out.endswith("\tQuicksort\n")


def test_a_query_is_not_expanded_for_each_hit(cli, notes, halves, monkeypatch):
    calls, completions = [], LocalFacts.completions
    monkeypatch.setattr(LocalFacts, "completions", lambda *arguments: calls.append(1) or completions(*arguments))

    def work(*arguments):
        calls.clear()
        return len(cli(*arguments).out.splitlines()), len(calls)

    for verb in ["search", notes], ["shards", "search", halves]:
        _, least = work(*verb, "s", "--prefix", "-k", 1)
        assert least > 0
        assert work(*verb, "s", "--prefix", "-k", 8) == (8, least)


def test_the_query_is_completed_and_not_a_term(cli, notes):
    assert cli("count", notes, "quicks", "--prefix", "--term", "hyperl:2").out == "1\n"
    assert "quicksort" in cli("search", notes, "quicks", "--prefix", "--term", "hyperl:2").out


def test_a_correction_is_offered(cli, notes, halves):
    for verb in ["search", notes], ["shards", "search", halves]:
        assert cli(*verb, "hufman") == (0, "", "No hits.\nDid you mean: huffman\n")
    assert cli("search", notes, "hufman", "--json") == (0, '{"hits": []}\n', "Did you mean: huffman\n")
    assert cli("search", notes, "zzzzzz").err == cli("search", notes, "heap hufman", "--offset", 9).err == "No hits.\n"
    result = cli("search", notes, "--syntax", "+title:hufman tags:treez heax*")
    assert result.err.endswith(": +title:huffman tags:treez heax*\n")


def test_complete_and_suggest(cli, notes):
    assert cli("complete", notes, "rare", "Wor", "-k", 2).out == "words\nword\n"
    assert cli("complete", notes, "zz") == (0, "", "")
    assert cli("suggest", notes, "Hufman", "codes").out == "huffman codes\n"
    assert cli("suggest", notes, "heap", "--json").json == {"suggestion": None}
    assert cli("suggest", notes, "heap") == (0, "", "No correction.\n")


def test_an_error_gives_the_command_that_adds_positions(cli):
    assert cli("index", "my notes", SAMPLE, "--no-positions").status == 0
    assert cli("stats", "my notes", "--json").json["positions"] is False
    assert cli("search", "my notes", "hufman").err == "No hits.\n"
    assert "--no-positions" in cli("export", "my notes", "all.jsonl").out
    errors = [cli("complete", "my notes", "huf").err, cli("index", "my notes", SAMPLE, "--positions").err]
    [command] = {error.partition("run: diskbm25 ")[2] for error in errors}
    assert cli(*shlex.split(command)).status == 0
    assert "positions\tyes\n" in cli("stats", "my notes").out
    assert cli("complete", "my notes", "huf").out == "huffman\n"


def test_no_command_is_given_where_it_would_lack_the_analyzer(make_index):
    with pytest.raises(InvalidArgument, match=r"call index.reindex\(positions=True\)$"):
        make_index(["oak"], analyzer=str.split, positions=False).complete("o")


def test_export_warns_of_tokens_in_a_nested_field(cli):
    with Index.create("nested", fields=["a.b"]) as index:
        index.add([{"id": "1", "a": {"b": Tokens(["oak"])}}])
    assert "Warning: in 1 document" in cli("export", "nested").err


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_solrs_format(tmp_path, encoding, newline):
    lines = [
        "# a, b",
        "",
        " tv,television ,, # both",
        "tv, telly => flat screen",
        r"c#, 1\,0 \=> \\",
        "café",
        "电视，彩电",
    ]
    (path := tmp_path / "synonyms.txt").write_bytes(newline.join(lines).encode(encoding))
    assert read_synonyms(str(path)) == {
        "tv": ["television", "flat screen"],
        "television": ["tv"],
        "telly": ["flat screen"],
        "c#": ["1,0 => \\"],
        "1,0 => \\": ["c#"],
        "电视": ["彩电"],
        "彩电": ["电视"],
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *((line, "=> needs words") for line in (b"a =>", b"=> b", b"a => b => c")),
        *((line, "separated by commas") for line in (b"a;b", b"a\tb", b"a -> b")),
        (b"caf\xe9, bar", "not UTF-8"),
        pytest.param(",".join(map(str, range(10_000))).encode(), f"over {limits.SYNONYMS:,}", id="large"),
    ],
)
def test_a_bad_line_of_synonyms_is_named(tmp_path, line, cause):
    (path := tmp_path / "synonyms.txt").write_bytes(b"x, y\n" + line)
    with pytest.raises(BadInput, match=f"line 2: .*{cause}"):
        read_synonyms(str(path))
