"""What `index` makes of a folder, and says about it."""

from pathlib import Path

import pytest

from diskbm25 import Index
from diskbm25.sources.readers import pages


@pytest.fixture
def folder(cli):
    Path("f").mkdir()
    Path("f/Dentist.md").write_text("---\nyear: 2020\n---\n# Tuesday")
    return Path("f")


def settings():
    with Index.open("i") as index:
        return list(index.settings.fields), dict(index.settings.filters)


@pytest.mark.parametrize(
    ("flags", "filters"),
    [([], pages.FILTERS), (["--filters", "year:int"], {**pages.FILTERS, "year": int}), (["--filters", "none"], {})],
)
def test_a_new_index_has_the_filters_of_files_and_the_same_flags_work_again(cli, folder, flags, filters):
    assert [cli("index", "i", folder, *flags, "--json").json["added"] for _ in range(2)] == [1, 0]
    assert settings() == (list(pages.FIELDS), filters)


def test_the_command_that_adds_a_filter_keeps_those_of_files(cli, folder):
    cli("index", "i", folder)
    error = cli("index", "i", folder, "--filters", "year:int").err
    assert all(part in error for part in ("diskbm25 reindex", "ext:str", "year:int"))


def test_what_is_passed_over_is_named_on_every_run(cli, folder):
    (folder / "bad.pdf").write_bytes(b"%PDF-1.4\0")
    (folder / ".gitignore").write_text("*.pdf")
    first = cli("index", "i", folder)
    assert (first.status, first.out.endswith("Files: 1 read, 1 skipped.\n")) == (0, True)
    assert all(part in first.err for part in ("Skipped f/bad.pdf: ", "f/.gitignore", "--gitignore"))
    assert [each["path"] for each in cli("index", "i", folder, "--json").json["skipped_files"]] == ["f/bad.pdf"]
    assert cli("index", "i", folder, "--gitignore").err == cli("index", "i", folder).err == ""


def test_a_hit_has_no_line_map_and_the_stored_document_keeps_it(cli, folder):
    (folder / "oak.html").write_text("<p>Oak\n\n\n<p>Acorns")
    cli("index", "i", folder)
    [hit] = cli("search", "i", "acorns", "--json").json["hits"]
    assert cli("get", "i", hit["id"], "--json").json.keys() - hit["document"].keys() == {"line_map"}
