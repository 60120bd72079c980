import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from diskbm25.cli import main

DOCS = Path(__file__).parents[2] / "docs"
SAMPLE = DOCS / "sample.jsonl"
PROGRAM = [sys.executable, "-m", "diskbm25"]


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


def write_lines(name, *records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Runs the command line in this process, in a temporary folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main(list(map(str, arguments)))
        return Result(exit.value.code, *capfd.readouterr())

    return run


@pytest.fixture
def notes(cli):
    """The path of an index of the sample."""
    assert cli("index", "notes.idx", SAMPLE, "--fields", "title:2,text", "--filters", "year:int,tags:str").status == 0
    return "notes.idx"


@pytest.fixture
def halves(cli):
    """The sample as two shards, which are together the same as `notes`."""
    lines = SAMPLE.read_text().splitlines(keepends=True)
    for name, half in ("a", lines[:8]), ("b", lines[8:]):
        Path(f"{name}.jsonl").write_text("".join(half))
        assert (
            cli("index", name, f"{name}.jsonl", "--fields", "title:2,text", "--filters", "year:int,tags:str").status
            == 0
        )
    return "a,b"
