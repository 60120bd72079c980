"""What earlier code wrote, in either format, still opens, takes writes, and gives the answers that it gave."""

import json
import pickle
from contextlib import nullcontext
from zipfile import ZipFile

import pytest

from diskbm25 import Index, ReadOnly

from . import make_format_2
from .released.answers import ARCHIVE, agrees, history
from .released.cases import CASES
from .released.pickles import INDEXES, contents

# The warning comes with any PyStemmer but the one that wrote the indexes.
pytestmark = pytest.mark.filterwarnings("ignore::diskbm25.StemmerChanged")


def recorded(name, source=ARCHIVE):
    with ZipFile(source) as archive:
        return json.loads(archive.read(f"{name}.json"))


def unpack(name, folder, source=ARCHIVE):
    with ZipFile(source) as archive:
        archive.extract(f"{name}/data.mdb", folder)
    return folder / name


PICKLES = recorded("pickles")


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("source", [ARCHIVE, make_format_2.STORED], ids=["format 1", "format 2"])
def test_an_index_answers_as_it_did_before_and_after_writes(source, name, tmp_path):
    steps = zip(recorded(name, source).items(), history(name, unpack(name, tmp_path, source)), strict=True)
    for (step, then), (_, now) in steps:
        for question, answer in then.items():
            assert agrees(answer, now.get(question, ...)), f"after {step}, {question}: {now.get(question)} != {answer}"
        assert now.keys() == then.keys(), "a new question needs the release's answer: see released/__main__.py"


def test_create_takes_an_index_that_has_the_settings_asked_for(tmp_path):
    with Index.create(unpack("german", tmp_path), language="german", filters={"n": int}, exist_ok=True) as index:
        assert len(index) == recorded("german")["open"]["check"]


@pytest.mark.parametrize(("data", "held"), PICKLES, ids=[held[0] for _, held in PICKLES])
def test_a_pickle_loads(data, held, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if held[0] != "Index":
        assert agrees(held, contents(pickle.loads(bytes.fromhex(data))))
        return
    readonly = {str(unpack(name, tmp_path).resolve()): flag for name, flag in INDEXES.items()}
    with pickle.loads(bytes.fromhex(data)) as index:
        assert agrees(held, contents(index))
        with pytest.raises(ReadOnly) if readonly[index.path] else nullcontext():
            index.delete("b0")


@pytest.mark.parametrize(
    "now",
    [
        {"hits": [["a", 0.5], ["b", 0.25]]},
        {"hits": [["b", 0.25], ["a", 0.5]], "total": 1},
        {"hits": [["a", 0.5]], "total": 1},
        {"hits": [["a", 0.5], ["b", 0.250000001]], "total": 1},
        {"hits": [["a", 0.5], ["b", 0.25]], "total": True},
    ],
)
def test_only_a_new_field_is_no_difference(now):
    then = {"hits": [["a", 0.5], ["b", 0.25]], "total": 1}
    assert agrees(then, {**then, "new": 0})
    assert not agrees(then, now)
