import gzip
import json
import os
from pathlib import Path

import pytest

from diskbm25 import Index
from diskbm25.sources import load, read

from .conftest import write_lines

TREES = [{"id": "1", "text": "oak"}, {"id": "2", "text": "elm"}]
MANY = [{"id": str(number), "text": "oak"} for number in range(10)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.json", json.dumps(TREES, indent=1).encode()),
        ("in.csv.gz", gzip.compress(b"Trees\r\nID;Text\r\n1;oak\r\n2;elm\r\n")),
        ("in.tsv", b"1\toak\n2\telm\n"),
        ("in/corpus.jsonl", b'{"_id": "1", "text": "oak"}\n{"_id": "2", "text": "elm"}'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_from_file_to_search_in_one_command(cli, name, content):
    os.mkdir("in")
    write_lines("in/queries.jsonl", {"_id": "q", "text": "elm"})
    Path(name).write_bytes(content)
    assert cli("index", "new", name.partition("/")[0], "--json").json["fields"] == ["text"]
    assert [hit["id"] for hit in cli("search", "new", "elm", "--json").json["hits"]] == ["2"]


def test_a_later_table_is_read_by_the_indexes_settings(cli, notes):
    Path("in.csv").write_text("Id,TEXT,Year\nnew,oak,2001\n")
    assert cli("index", notes, "in.csv").status == 0
    assert cli("count", notes, "oak", "--where", '{"year": 2001}').out == "1\n"


def test_a_folder_that_holds_its_index(cli):
    Path("a.md").write_text("oak")
    Path("b.bin").write_bytes(bytes(range(256)))
    assert cli("index", "new", ".").out.endswith("has 1. Files: 1 read, 1 binary and passed over.\n")
    os.remove("b.bin")
    assert cli("index", "new", ".").out == "Indexed 0 documents; new has 1. Files: 1 unchanged, 1 removed.\n"


def test_bad_records_are_counted_and_repeated_ids_reported(cli):
    done = cli("index", "new", write_lines("in", *TREES, "ash", {"id": "3", "text": {"a": 5}}, TREES[0]), "--skip-bad")
    assert done.out == "Indexed 3 documents (1 replaced one with the same id); new has 2. Skipped 2 bad records.\n"
    assert all(
        part in done.err for part in ("Skipped in, line 3", "Skipped in, line 4", "1 record repeated an earlier")
    )
    assert "every record was bad" in cli("index", "other", "in", "--skip-bad", "--fields", "body").err
    assert not os.path.exists("other")


@pytest.mark.parametrize("flags", [[], ["--commit-every", "2"]])
def test_numbering_a_shorter_file_again_leaves_no_stale_record(cli, flags):
    for trees in ["oak", "elm", "ash", "fir", "yew"], ["oak", "fir", "yew"]:
        done = cli("index", "new", write_lines("in", *({"text": tree} for tree in trees)), "--number", *flags)
        assert [json.loads(line)["text"] for line in cli("export", "new").out.splitlines()] == trees
    assert "Deleted 2 documents" in done.out


@pytest.mark.parametrize("content", ["", "not json\n" * 3, '{"text": "fir"}\nnot json\nnot json\n'])
def test_numbering_a_damaged_file_again_deletes_nothing(cli, content):
    cli("index", "new", write_lines("in", *[{"text": "oak"}] * 3), "--number")
    Path("in").write_text(content)
    assert cli("index", "new", "in", "--number", "--skip-bad", "--json").json["documents"] == 3


def test_numbering_minds_any_id_that_it_could_give(cli):
    cli("index", "new", write_lines("own", {"id": 2, "text": "oak"}))
    assert "a document '2' from other" in cli("index", "new", write_lines("in", *[{"text": "elm"}] * 2), "--number").err


def test_numbering_never_replaces_another_files_records(cli):
    first, second = (write_lines(name, {"text": name}) for name in ("oak", "elm"))
    assert "--number" in cli("index", "new", first).err
    assert [cli("index", "new", first, "--number", "--json").json["replaced"] for _ in range(2)] == [0, 1]
    assert "--number-prefix" in cli("index", "new", second, "--number").err
    assert cli("index", "new", second, "--number", "--number-prefix", "b-", "--json").json["documents"] == 2


@pytest.fixture
def interrupted(cli):
    """The arguments of a run that Ctrl-C stopped in its third commit."""

    def skip(error):
        if "line 9" in str(error):
            raise KeyboardInterrupt

    file = write_lines("in", "bad", {"id": "bad", "text": {"a": 5}}, *MANY[:6], "bad", *MANY[6:])
    with Index.create("new") as index:
        with pytest.raises(KeyboardInterrupt):
            load(index, read(file, on_error=skip), commit_every=3)
        assert len(index) == 5
    return "index", "new", file, "--commit-every", 3, "--skip-bad", "--json"


def test_an_interrupted_run_resumes(cli, interrupted):
    assert cli(*interrupted).json.items() >= {"resumed": 6, "added": 5, "replaced": 0, "skipped": 1}.items()
    with Index.open("new") as index:
        assert list(index.documents()) == MANY
    assert cli(*interrupted).json["replaced"] == 10


def test_changed_input_is_not_resumed(cli, interrupted):
    assert "other flags; give --restart" in cli(*interrupted, "--id", "text").err
    write_lines("in", *MANY)
    assert "in has changed since; give --restart" in cli(*interrupted).err
    assert cli(*interrupted, "--restart").json["documents"] == 10


@pytest.mark.parametrize(
    "flags", [["--encoding=hex"], ["--number", "--id=a"], ["--number-prefix=a"], ["--format=parquet"]]
)
def test_a_bad_reading_flag_leaves_no_index(cli, flags):
    done = cli("index", "new", write_lines("in", *TREES), *flags)
    assert (done.status, done.err[:6], os.listdir()) == (1, "Error:", ["in"])
