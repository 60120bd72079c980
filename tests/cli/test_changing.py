import os
from pathlib import Path

import pytest

from diskbm25 import Index

from .conftest import SAMPLE, write_lines

OAK = {"id": "a", "text": "oak"}


def test_fields_come_from_the_first_record_and_are_named(cli):
    file = write_lines("in", {"_id": "a", "title": "", "by": ["Ada"], "year": 1, "kind": "x", "text": "oak"})
    done = cli("index", "new", file, "--filters", "kind:str", "--json")
    assert done.json == {"added": 1, "replaced": 0, "documents": 1, "fields": ["title", "by", "text"]}
    assert done.err == "Fields: title, by, text (from the first records; --fields chooses others)\n"


def test_every_setting_reaches_the_index_and_may_be_repeated(cli):
    Path("stop").write_text("Eiche\nund\n")
    flags = "--fields", "dc:title:3, text", "--filters", "on:Date", "--language", "German", "--stop-words", "stop"
    for replaced in 0, 1:
        done = cli("index", "new", write_lines("in", OAK), *flags, "--no-store", "--k1", 0.9, "--b", 0, "--json")
        assert done.json["replaced"] == replaced
    assert cli("stats", "new", "--json").json["settings"].items() >= {
        "fields": {"dc:title": 3, "text": 1},
        "filters": {"on": "date"},
        "language": "german",
        "stop_words": ["eiche", "und"],
        "store": False,
        "k1": 0.9,
        "b": 0,
    }.items()  # fmt: skip


@pytest.mark.parametrize(
    "flag",
    ["--fields=title,text", "--filters=year:int", "--language=none", "--no-store", "--k1=1", "--b=0", "--stop-words=s"],
)
def test_a_conflicting_flag_is_refused_by_name(cli, notes, flag):
    Path("s").write_text("")
    done = cli("index", notes, SAMPLE, flag)
    assert done.status == 1
    assert done.err.startswith(f"Error: {flag.partition('=')[0]} conflicts with ")
    assert cli("stats", notes, "--json").json["commit"] == 1


def test_a_key_that_no_record_has_is_reported(cli):
    file = write_lines("in", OAK, {"id": "b", "title": "elm"}, {"id": "c", "text": "ash"})
    done = cli("index", "new", file, "--fields", "title,text,Body", "--json")
    assert done.json["added"] == 3
    assert done.err == "Warning: no record has the key 'Body'; check its spelling and letter case\n"


@pytest.mark.parametrize(
    "bad", [{"id": "b", "text": {"a": 1}}, {"id": "b"}, {"id": 1.5, "text": ""}, {"text": ""}, "oak"]
)
@pytest.mark.parametrize("line", [1, 2])
def test_a_bad_record_is_placed_and_nothing_lands(cli, notes, bad, line):
    files = write_lines("good", OAK), write_lines("bad", *[OAK] * (line - 1), bad, OAK)
    os.mkdir("empty")
    for path in notes, "deep/new", "empty":
        done = cli("index", path, *files)
        assert (done.status, done.out) == (1, "")
        assert done.err.splitlines()[-1].startswith(f"Error: bad, line {line}: ")
    assert sorted(os.listdir()) == ["bad", "empty", "good", notes]
    assert os.listdir("empty") == []
    assert cli("stats", notes, "--json").json["commit"] == 1


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--fields=text:1.5", "whole number"),
        ("--fields=text:0", "from 1 to 100"),
        ("--fields=", "one or more fields"),
        ("--filters=year", "needs a type"),
        ("--filters=year:number", "choose from str, int"),
        ("--language=klingon", "no stemmer"),
        ("--k1=nan", "k1 must be"),
        ("--memory-mb=0", "memory_mb must be"),
        ("--timeout=-1", "timeout must be"),
        ("absent.jsonl", "does not exist"),
    ],
)
def test_a_bad_flag_leaves_no_index(cli, flag, cause):
    done = cli("index", "new", SAMPLE, flag)
    assert done.status != 0
    assert cause in done.err
    assert os.listdir() == []


def test_empty_input_makes_an_index_only_with_fields(cli):
    assert "no records" in cli("index", "new", write_lines("in")).err
    assert not os.path.exists("new")
    assert cli("index", "new", "in", "--fields", "text", "--json").json["documents"] == 0


def test_delete_by_id_and_by_filter(cli, notes):
    assert cli("delete", notes, "heap", "absent", "--json").json == {"deleted": 1, "documents": 15}
    assert cli("delete", notes, "--where", '{"tags": "hashing"}', "--json").json == {"deleted": 3, "documents": 12}
    for arguments in [], ["--where", "{}"], ["--where", "null"], ["idf", "--where", '{"year": 1972}']:
        assert cli("delete", notes, *arguments).status == 2
    with Index.open(notes) as index:
        assert len(index) == 12
