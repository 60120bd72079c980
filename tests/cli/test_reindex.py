import json
import shlex
import sys
from pathlib import Path
from unittest import mock

import pytest

from diskbm25 import Index

from ..extras import why_skipped
from ..format.released.cases import split_at_commas
from ..format.test_released import unpack
from .conftest import SAMPLE, write_lines


def settings(cli, path):
    return cli("stats", path, "--json").json["settings"]


def advised(result):
    """The arguments of the command with which a message ends."""
    return shlex.split(result.err.split("run: diskbm25 ")[1])


def test_it_gives_what_index_would_with_the_same_flags(cli, notes):
    Path("words.txt").write_text("tree\n")
    flags = "--language", "none", "--stop-words", "words.txt", "--identifiers", "--k1", "1", "--b", "0.5"
    assert cli("reindex", notes, *flags, "--memory-mb", 8, "--timeout", 1, "--json").json == {"documents": 16}
    cli("index", "fresh", SAMPLE, "--fields", "title:2,text", "--filters", "year:int,tags:str", *flags)
    assert settings(cli, notes) == settings(cli, "fresh")
    assert cli("search", notes, "the trees") == cli("search", "fresh", "the trees")
    assert cli("reindex", notes).out == "Reindexed 16 documents in notes.idx.\n"
    assert settings(cli, notes) == settings(cli, "fresh")
    assert "--identifiers" in cli("export", notes, "all.jsonl", "--json").json["flags"]


@pytest.mark.parametrize("nothing", ["none", ""])
def test_settings_can_be_taken_back(cli, nothing):
    Path("words.txt").write_text("tree\n")
    cli("index", "plain", SAMPLE)
    cli("index", "it", SAMPLE, "--filters", "year:int", "--identifiers", "--stop-words", "words.txt")
    assert cli("reindex", "it", "--stop-words", "words.txt", "--default-stop-words").status == 2
    assert cli("reindex", "it", "--filters", nothing, "--no-identifiers", "--default-stop-words").status == 0
    assert settings(cli, "it") == settings(cli, "plain")


def test_a_conflict_gives_the_command_that_settles_it(cli):
    Path("rows.csv").write_text('id,text,"price, net",day\na,oak,"1.234,5",03/04/2024\n')
    Path("my words").write_text("elm\n")
    cli("index", "it's mine", "rows.csv", "--fields", "text", "--identifiers")
    again = ["index", "it's mine", "rows.csv", "--filters", '"price, net":float,day:date', "--fields", "text:2"]
    again += ["--decimal", ",", "--date-format", "%d/%m/%Y", "--no-identifiers", "--stop-words", "my words", "--b", "0"]
    assert cli(*advised(cli(*again))).status == 0
    assert cli("count", "it's mine", "oak", "--where", '{"price, net": 1234.5, "day": "2024-04-03"}').out == "1\n"
    assert cli(*again).status == 0


def test_no_such_command_is_given_where_it_would_fail(cli, notes):
    cli("index", "bare", SAMPLE, "--no-store")
    for result in cli("index", notes, SAMPLE, "--no-store"), cli("index", "bare", SAMPLE, "--k1", 1):
        assert "new folder" in result.err and "reindex" not in result.err
    assert "store=False" in cli("reindex", "bare").err


def test_a_terminal_gets_a_bar(cli, notes, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with mock.patch("tqdm.tqdm") as tqdm:
        assert cli("reindex", notes).status == 0
    updates = tqdm.return_value.__enter__.return_value.update.call_args_list
    assert tqdm.call_args.kwargs["total"] == sum(call.args[0] for call in updates) == 16


@pytest.mark.filterwarnings("ignore::diskbm25.StemmerChanged")
def test_stats_says_how_to_bring_an_index_up_to_date(cli, tmp_path):
    path = unpack("english", tmp_path)
    assert cli("stats", path, "--json").json["outdated"]
    assert cli("index", path, write_lines("one.jsonl", {"id": 1, "text": "oak"}), "--language", "english").status == 0
    assert cli(*advised(cli("stats", path))).status == 0
    assert cli("stats", path).err == ""
    assert not cli("stats", path, "--json").json["outdated"]
    with mock.patch("diskbm25.schema.settings.stemmer_identity", return_value="later"):
        assert cli("stats", path, "--json").json["outdated"]
    assert "original files" in cli("stats", unpack("unstored", tmp_path)).err
    assert "analyzer=split_at_commas" in cli("stats", unpack("own-analyzer", tmp_path)).err


def test_an_index_with_its_own_analyzer_takes_the_verbs_that_analyse_nothing(cli):
    with Index.create("own", analyzer=split_at_commas, filters={"n": int}) as index:
        index.add({"id": n, "text": "red oak, elm", "n": n} for n in range(5))
    assert "analyzer\tsplit_at_commas" in cli("stats", "own").out
    assert cli("delete", "own", 0, "--json").json["documents"] == 4
    assert cli("delete", "own", "--where", '{"n": 1}', "--json").json["documents"] == 3
    for verb in "optimize own", "compact own", "check own", "backup own copy", "merge both own copy":
        assert cli(*verb.split()).status == 0, verb
    assert cli("get", "own", 2, "--json").json == json.loads(cli("export", "own").out.splitlines()[0])
    assert "own analyzer" in cli("export", "own", "all.jsonl").err
    serving = [] if why_skipped("tests/server") else ["serve own --port 0"]
    for verb in "search own oak", "index own all.jsonl --b 0", "reindex own", *serving:
        refused = cli(*verb.split())
        assert refused.status == 1 and "analyzer=split_at_commas" in refused.err, verb
    with Index.open("both", analyzer=split_at_commas) as both:
        assert both.search("red oak").ids == ["2", "3", "4"]
