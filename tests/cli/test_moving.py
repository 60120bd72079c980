"""Merging and exporting."""

import json
import random
import shlex
from datetime import date
from pathlib import Path

import pytest

from diskbm25 import Index, Tokens

from ..strings import AS_STRINGS, STRINGS


def test_merge_reports_what_gave_way(cli, notes):
    assert cli("merge", "all", notes, notes, "--json").json == {"documents": 16, "replaced": 16}
    assert cli("search", "all", "tree").out == cli("search", notes, "tree").out
    assert "already an index" in cli("merge", "all", notes).err


@pytest.mark.parametrize("name", ["out.jsonl", "my out.jsonl.gz", "out.csv"])
def test_the_command_that_export_prints_makes_the_same_index(cli, name):
    shape = {"fields": {"a,b": 2, "dc:text": 1}, "filters": {"day": date}, "language": "german", "k1": 0.9}
    with Index.create("old", **shape) as old:
        old.add([{"id": "007", "a,b": "Häuser\n\x1b\u2028\ud800", "_id": "x"}, {"id": "gone", "a,b": "Haus"}])
        old.add([{"id": "b", "dc:text": ["Haus", "Baum"], "day": "2020-02-29", "more": {"n": [2**70, 0.1, None]}}])
        old.delete("gone")
        done = cli("export", "old", name)
        assert done.err == ""
        assert cli(*shlex.split(done.out.partition(": diskbm25 ")[2])).status == 0
        with Index.open("NEW") as new:
            assert new.settings == old.settings
            assert list(new.documents()) == list(old.documents())
            assert new.search("haus") == old.search("haus")


def test_export_to_a_pipe_with_a_filter(cli, notes):
    done = cli("export", notes, "--where", '{"year": 1964}')
    with Index.open(notes) as index:
        assert list(map(json.loads, done.out.splitlines())) == list(index.documents({"year": 1964})) != []


def test_export_warns_of_what_will_not_come_back(cli):
    with Index.create("old", stop_words=["oak"]) as old:
        old.add([{"id": 1, "text": Tokens(["Oak"])}, {"id": 2, "text": "", "raw": b"x"}, {"id": 3, "text": "elm"}])
    done = cli("export", "old", "out", "--json")
    assert "in 2 documents" in done.err and "--stop-words" in done.err
    assert (done.json["documents"], done.json["stop_words"]) == (3, ["oak"])


def test_export_overwrites_nothing_and_leaves_no_part(cli, notes):
    Path("taken").write_text("mine")
    assert cli("export", notes, "taken").status == 1
    assert Path("taken").read_text() == "mine"
    Index.create("bare", store=False).close()
    assert "does not store" in cli("export", "bare", "out").err
    data = Path(notes, "data.mdb")
    with Index.open(notes) as index:
        noise = random.Random(0).randbytes(200)  # It cannot be compressed, so it is in the file as it stands.
        index.add([{"id": "last", "text": "oak", "noise": noise}])
    data.write_bytes(data.read_bytes().replace(noise[50:70], bytes(20)))
    assert "damaged" in cli("export", notes, "out").err
    assert not Path("out").exists()


def test_values_that_json_lacks_are_exported_and_shown_as_strings(cli):
    with Index.create("i") as index:
        index.add([{"id": "a", "text": [1999.0, float("nan"), Path("oak")], "value": AS_STRINGS}])
    assert cli("export", "i").json["value"] == STRINGS
    assert cli("search", "i", "oak", "--json").json["hits"][0]["document"]["value"] == STRINGS
    assert cli("search", "i", "oak").out.endswith("\t1999, oak\n")
