"""The routes that find papers for a draft."""

import pytest

from diskbm25 import Index

from ..drafts.conftest import ADAM, DROPOUT, UNITS, index_sample
from .support import ok, refusal, serving

TEXT = rf"🌳 {UNITS} \citep{{TODO,{ADAM}}}. \input{{draft}}"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return index_sample(tmp_path_factory.mktemp("drafts") / "papers.idx")


@pytest.fixture(scope="module")
def client(path):
    """Of a server that has none of the packages which run a model."""
    with pytest.MonkeyPatch.context() as patch:
        (hiding := path.parent / "hiding").mkdir()
        absent = dict.fromkeys(["onnxruntime", "tokenizers", "huggingface_hub", "torch", "sentence_transformers"])
        (hiding / "sitecustomize.py").write_text(f"import sys; sys.modules.update({absent})")
        patch.setenv("PYTHONPATH", str(hiding), prepend=":")
        with serving(path) as client:
            patch.undo()
            yield client


def cite(client, **request):
    return client.post("/api/cite", json={"text": TEXT, "method": "bm25", **request})


def test_a_client_can_fill_a_draft_and_get_its_entries(client):
    reply = ok(cite(client, k=1))
    assert (reply["format"], reply["method"], reply["note"]) == ("latex", "bm25", None)
    [marker] = reply["markers"]
    [paper] = marker["papers"]
    assert (marker["line"], marker["weak"], paper["id"], paper["year"]) == (1, False, DROPOUT, 2014)
    filled = TEXT[: marker["start"]] + paper["replacement"] + TEXT[marker["end"] :]
    assert filled == TEXT.replace("TODO", DROPOUT)
    bibtex = ok(client.post("/api/bibliography", json={"text": filled}))["bibtex"]
    assert (bibtex.count("@"), DROPOUT in bibtex, ADAM in bibtex) == (2, True, True)
    assert ok(cite(client, where={"year": 1980}))["markers"][0]["papers"] == []


def test_without_the_extra_words_are_matched_and_the_command_is_named(client):
    reply = ok(cite(client, method=None))
    assert (reply["method"], reply["markers"][0]["papers"][0]["id"]) == ("bm25", DROPOUT)
    assert 'pip install ".[cite]"' in reply["note"]
    assert 'pip install ".[cite]"' in refusal(cite(client, method="default"), 400)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"k": 101}, "100"),
        ({"format": "docx"}, "format"),
        ({"method": "infersent"}, "method"),
        ({"where": {"year": {"$near": 1}}}, "near"),
        ({"text": "[?]\n\n" * 201}, "201 open markers"),
        ({"text": " " * (2**20 + 1)}, "1048576"),
    ],
)
def test_bad_requests_are_refused(client, request_, message):
    assert message in refusal(cite(client, **request_), 400)


def test_a_paper_added_meanwhile_is_found(client, path):
    text = "Sourdough rises overnight [?]"
    assert ok(cite(client, text=text))["markers"][0]["papers"] == []
    with Index.open(path) as index:
        index.add([{"id": "bread", "title": "Sourdough"}])
    assert ok(cite(client, text=text))["markers"][0]["papers"][0]["replacement"] == "[@bread]"


def test_shards_are_refused(path, tmp_path):
    with serving(f"{path},{index_sample(tmp_path / 'other')}") as client:
        assert "these are shards" in refusal(cite(client), 400)
