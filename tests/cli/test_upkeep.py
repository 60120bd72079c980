import os
from pathlib import Path

import pytest

from diskbm25 import Index
from diskbm25.storage import keys

from .conftest import SAMPLE

VERBS = [["search", "x"], ["stats"], ["get", "x"], ["delete", "x"], ["check"], ["optimize"], ["compact"]]


@pytest.mark.parametrize("verb", VERBS, ids=lambda verb: verb[0])
def test_a_missing_index_and_a_foreign_folder_are_left_alone(cli, verb):
    Path("photos").mkdir()
    Path("photos/cat.jpg").touch()
    for path, cause in ("absent", "there is no index at"), ("photos", "is not a diskbm25 index"):
        done = cli(verb[0], path, *verb[1:])
        assert done.status == 1
        assert cause in done.err
    assert "is not a diskbm25 index" in cli("index", "photos", SAMPLE).err
    assert (os.listdir(), os.listdir("photos")) == (["photos"], ["cat.jpg"])


def test_a_newer_format_is_refused_and_unchanged(cli, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(keys, "FORMAT_VERSION", keys.FORMAT_VERSION + 1)
        Index.create("newer").close()
    before = Path("newer/data.mdb").read_bytes()
    for done in cli("search", "newer", "x"), cli("index", "newer", SAMPLE):
        assert done.status == 1
        assert "format" in done.err
    assert Path("newer/data.mdb").read_bytes() == before


def test_upkeep_keeps_the_hits(cli, notes):
    cli("delete", notes, "bloom")
    hits = cli("search", notes, "disk", "--json").json
    assert cli("optimize", notes, "--json").json == {"documents": 15, "segments": 1}
    assert cli("stats", notes, "--json").json["deleted"] == 0
    before = os.path.getsize(f"{notes}/data.mdb")
    assert cli("compact", notes, "--json").json["freed_bytes"] == before - os.path.getsize(f"{notes}/data.mdb") > 0
    assert cli("backup", notes, "copy").status == 0
    assert "already an index" in cli("backup", notes, "copy").err
    for path in notes, "copy":
        assert cli("check", path, "--json").json["documents"] == 15
        assert cli("search", path, "disk", "--json").json == hits


def test_check_fails_on_damage(cli, notes):
    data = Path(notes, "data.mdb")
    data.write_bytes(data.read_bytes().replace(b"hyperloglog", b"hyperlogloh"))
    done = cli("check", notes)
    assert (done.status, done.out) == (1, "")
    assert "damaged" in done.err


def test_an_unknown_id_is_an_error(cli, notes):
    for arguments in ["get"], ["similar"], ["explain", "oak"], ["score", "oak"]:
        assert cli(arguments[0], notes, *arguments[1:], "x") == (1, "", "Error: no document has the id 'x'\n")
