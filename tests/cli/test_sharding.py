import os
import subprocess
import sys
from pathlib import Path

from diskbm25.cluster import connect

from .conftest import SAMPLE, write_lines
from .test_parity import assert_verbs_agree

SETTINGS = "--fields", "title:2,text", "--filters", "year:int,tags:str"


def scores(result):
    return {hit["id"]: hit["score"] for hit in result.json["hits"]}


def test_shards_are_built_searched_merged_and_removed_on_a_cluster(cli, notes):
    query = "tree of sorted keys", "--where", '{"year": {"$gte": 1960}}', "-k", 16, "--json"
    expected = scores(cli("search", notes, *query))
    assert len(expected) > 2
    with connect(workers=1) as client:
        on = "--scheduler", client.scheduler.address
        built = cli("shards", "build", "parts", SAMPLE, *SETTINGS, "--shards", 3, *on, "--json").json
        assert (built["documents"], len(built["shards"])) == (16, 3)
        assert cli("shards", "check", "parts", *on, "--json").json["shards"] == built["shards"]
        assert scores(cli("shards", "search", "parts", *query, *on)) == expected
        assert scores(cli("shards", "search", "parts", *query)) == expected
        assert "already holds shards" in cli("shards", "build", "parts", SAMPLE, *on).err

        assert cli("shards", "merge", "a.idx", "parts", *on, "--json").json == {"documents": 16}
        assert cli("shards", "build", "b.idx", SAMPLE, *SETTINGS, "--merge", *on).status == 0
        assert scores(cli("search", "a.idx", *query)) == scores(cli("search", "b.idx", *query)) == expected

        os.rename(f"parts/{min(os.listdir('parts'))}", "lost")
        for where in (), on:
            status, out, err = cli("shards", "search", "parts", "tree", *where)
            assert (status, out, "lacks shard 0 of 3" in err) == (1, "", True)
        assert cli("shards", "remove", "parts", *on, "--json").json == {"removed": 2}
    assert sorted(os.listdir()) == ["a.idx", "b.idx", "lost", notes]


def test_each_verb_that_reads_answers_from_a_cluster_as_from_one_index(cli):
    with connect(workers=1) as client:
        on = "--scheduler", client.scheduler.address
        assert cli("shards", "build", "parts", SAMPLE, *SETTINGS, "--shards", 3, *on).status == 0
        assert cli("shards", "merge", "whole", "parts").status == 0
        assert_verbs_agree(cli, "whole", "parts", *on)
        assert cli("shards", "stats", "parts", *on) == cli("shards", "stats", "parts")


def test_a_build_skips_bad_records_and_counts_repeated_ids(cli):
    write_lines("in.jsonl", {"text": "no id"}, *({"id": n % 2, "text": "oak"} for n in range(5)), *[{"id": 9}] * 11)
    with connect(workers=1) as client:
        build = "shards", "build", "--shards", 2, "--scheduler", client.scheduler.address
        refused = cli(*build, "parts", "in.jsonl")
        assert (refused.status, "line 1" in refused.err) == (1, True)
        done = cli(*build, "parts", "in.jsonl", "--skip-bad")
        facts = cli(*build, "merged", "in.jsonl", "--skip-bad", "--merge", "--json").json
    assert done.out == "Indexed 2 documents in 2 shards, in parts. Skipped 12 bad records.\n"
    assert done.err == cli("index", "one", "in.jsonl", "--skip-bad").err
    assert (done.err.count("Skipped"), "3 records repeated an earlier id" in done.err) == (10, True)
    assert [facts[name] for name in ("documents", "added", "replaced", "skipped")] == [2, 5, 3, 12]


def test_a_build_gets_the_fields_and_filters_that_index_gives(cli):
    Path("papers.bib").write_text("@misc{oak, title = {Oaks}, year = 1990}\n@misc{elm, title = {Elms}, year = 2020}\n")
    Path("notes").mkdir()
    Path("notes/oak.md").write_text("---\nyear: 1990\n---\nOaks")
    cases = [("papers.bib", "--filters", "month:int"), ("notes",), ("papers.bib", "--filters", "none")]
    with connect(workers=1) as client:
        for number, arguments in enumerate(cases):
            assert cli("index", f"one{number}", *arguments).status == 0
            assert cli("shards", "build", f"{number}", *arguments, "--scheduler", client.scheduler.address).status == 0
            expected = cli("stats", f"one{number}", "--json").json["settings"]
            assert cli("shards", "stats", f"{number}", "--json").json["settings"] == expected
    for folder in "0", "1":
        assert cli("shards", "count", folder, "--all", "--where", '{"year": 1990}').out == "1\n"


def test_any_indexes_are_searched_as_one(cli):
    records = [{"id": "a", "text": "Old oaks"}, {"id": "b", "text": "oak"}, {"id": "c", "text": "elm"}]
    for name, part in {"one": records[:1], "two": records[1:], "all": records}.items():
        assert cli("index", name, write_lines(f"{name}.jsonl", *part)).status == 0
    assert cli("shards", "search", "one,two", "oak").out == cli("search", "all", "oak").out != ""
    assert cli("shards", "check", "one,two").out == "3 documents in 2 shards; no id is in two.\n"
    assert "both have the id 'a'" in cli("shards", "check", "one,all").err
    assert "no index at" in cli("shards", "check", "one,three").err
    assert "no shards in" in cli("shards", "check", "three").err


def test_mistakes_are_refused_before_a_cluster_starts(cli, notes):
    assert "already exists" in cli("shards", "build", notes, SAMPLE, "--merge").err
    assert "not on this machine" in cli("shards", "build", "parts", "absent.jsonl").err
    assert cli("shards", "build", "parts", SAMPLE, "--workers", 1, "--scheduler", "127.0.0.1:1").status == 2


def test_the_command_line_loads_without_dask():
    code = "import sys, diskbm25.cli; sys.exit('dask' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
