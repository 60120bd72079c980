import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from diskbm25 import Error
from diskbm25.citations.embedding.hub import locate
from diskbm25.citations.embedding.onnx import OnnxBiEncoder
from diskbm25.citations.embedding.prompts import choose_prompts
from diskbm25.citations.runtimes import DEFAULT_BI_ENCODER

from .conftest import PAPERS
from .neural.conftest import bert  # noqa: F401

TEXTS = ["We pass messages in graphs.", "Évaluation de la traduction"]
CANDIDATES = [*map(" ".join, PAPERS.values()), "oak " * 300 + "translation " * 300]


@pytest.mark.parametrize(
    ("model", "declared", "default", "expected"),
    [
        ("a/b", {"query": "", "document": None}, None, ("", "")),
        ("a/b", {"query": "q ", "document": "", "passage": "p "}, None, ("q ", "p ")),
        ("a/b", {"query": "q ", "any": "a "}, "any", ("q ", "a ")),
        ("intfloat/e5-small-v2", {}, None, ("query: ", "passage: ")),
        ("models/multilingual-e5-base/", {}, None, ("query: ", "passage: ")),
        ("intfloat/e5-small-v2", {"query": "q "}, None, ("q ", "")),
        ("intfloat/multilingual-e5-large-instruct", {}, None, ("", "")),
    ],
)
def test_a_model_gets_its_own_prompts(model, declared, default, expected):
    assert choose_prompts(model, declared, default) == expected


def reference(folder, texts, papers, query, document):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(folder), device="cpu")
    left, right = (
        model.encode(some, prompt=prompt, normalize_embeddings=True)
        for some, prompt in [(texts, query), (papers, document)]
    )
    return left @ right.T


def test_pytorch_reads_the_prompts_and_fine_tuning_keeps_them(bert, tmp_path):  # noqa: F811
    from diskbm25.citations import neural

    base = shutil.copytree(bert, tmp_path / "e5-small-v2")
    neural.train_bi_encoder([neural.Example("oak", "acorn", ["milk"])], tuned := tmp_path / "tuned", base)
    for folder in base, tuned:
        found = neural.BiEncoder(folder, tmp_path / "cache").score(["oak"], [["acorn", "milk"]])
        right, bare = (
            reference(folder, ["oak"], ["acorn", "milk"], *each) for each in [("query: ", "passage: "), ("", "")]
        )
        np.testing.assert_allclose(found, right, atol=0.02)  # Some processors multiply in bfloat16.
        assert np.abs(found - right).sum() < np.abs(found - bare).sum()


def test_a_model_with_no_onnx_file_says_what_runs_it(tmp_path):
    with pytest.raises(Error, match=r"has no onnx/model\.onnx.*'citations' extra"):
        OnnxBiEncoder(tmp_path)


@pytest.mark.model
def test_onnx_runtime_gives_the_cosines_of_sentence_transformers(tmp_path):
    for _ in "cold", "cached":
        found = OnnxBiEncoder(DEFAULT_BI_ENCODER, tmp_path).score(TEXTS, [CANDIDATES] * 2)
        np.testing.assert_allclose(found, reference(DEFAULT_BI_ENCODER, TEXTS, CANDIDATES, "", ""), atol=1e-5)


@pytest.mark.model
@pytest.mark.parametrize(
    ("flags", "include_prompt"),
    [(["cls_token"], True), (["mean_tokens"], False), (["max_tokens", "weightedmean_tokens", "lasttoken"], True)],
)
def test_so_it_does_with_other_poolings_and_prompts(tmp_path, flags, include_prompt):
    from huggingface_hub import hf_hub_download

    settings, graph = locate(DEFAULT_BI_ENCODER, False)
    hf_hub_download(DEFAULT_BI_ENCODER, "model.safetensors")
    folder = shutil.copytree(settings, tmp_path / "model", ignore=shutil.ignore_patterns("onnx"))
    (folder / "model.onnx").symlink_to(graph)
    pooling = {"word_embedding_dimension": 384, "include_prompt": include_prompt, "pooling_mode_mean_tokens": False}
    (folder / "1_Pooling/config.json").write_text(
        json.dumps(pooling | {f"pooling_mode_{flag}": True for flag in flags})
    )
    prompts = {"query": "a question: ", "document": "a text: "}
    (folder / "config_sentence_transformers.json").write_text(json.dumps({"prompts": prompts}))
    found = OnnxBiEncoder(folder).score(TEXTS, [CANDIDATES[:3]] * 2)
    np.testing.assert_allclose(found, reference(folder, TEXTS, CANDIDATES[:3], *prompts.values()), atol=1e-5)


@pytest.mark.model
def test_the_default_loads_no_heavy_package(library):
    script = (
        "import sys; from diskbm25 import Index; from diskbm25.citations import Matcher; "
        "match = Matcher(Index.open(sys.argv[1])).match('Transformers [1] and graph networks [2]'); "
        "assert [paper.id for paper in match.markers.values()] == ['attention', 'graphs']; "
        "assert not {'torch', 'gensim', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, library.path], check=True)
