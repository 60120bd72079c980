"""A Sentence Transformers model on ONNX Runtime, which starts in a fraction of PyTorch's time."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer
from tqdm import tqdm

from ..folder import PathLike
from .cosines import Cosines
from .hub import locate
from .loading import ADVICE, loading
from .pairs import Floats
from .prompts import choose_prompts

# By the name in newer settings, the flag in older ones and the vector that it makes of a row for each token.
_POOLINGS: dict[str, tuple[str, Callable[[Floats], Any]]] = {
    "cls": ("cls_token", lambda rows: rows[0]),
    "max": ("max_tokens", lambda rows: rows.max(axis=0)),
    "mean": ("mean_tokens", lambda rows: rows.mean(axis=0)),
    "mean_sqrt_len_tokens": ("mean_sqrt_len_tokens", lambda rows: rows.sum(axis=0) / len(rows) ** 0.5),
    "weightedmean": ("weightedmean_tokens", lambda rows: np.average(rows, 0, np.arange(1, len(rows) + 1))),
    "lasttoken": ("lasttoken", lambda rows: rows[-1]),
}
_MOST_TOKENS = 512  # for a model that does not say
_SECONDS_BEFORE_A_BAR = 2


class OnnxBiEncoder(Cosines):
    """`model` is a hub name or a folder that has `onnx/model.onnx`."""

    def __init__(self, model: PathLike, cache: PathLike | None = None, progress: bool = False) -> None:
        self._progress = progress
        with loading(model, f"{ADVICE}; one with no ONNX file needs the 'citations' extra") as name:
            folder, self._graph = locate(name, progress)
            self._poolings, self._pools_prompt = _pooling(folder)
            self._tokenizer = _tokenizer(folder)
            self._lowers = bool(_read(folder / "sentence_bert_config.json").get("do_lower_case"))
            self._session = _session(self._graph)
            declared = _read(folder / "config_sentence_transformers.json")
            prompts = choose_prompts(name, declared.get("prompts") or {}, declared.get("default_prompt_name"))
        super().__init__(prompts, cache)

    def _encode(self, prompt: str, texts: Sequence[str]) -> Floats:
        """Each text is run alone: nothing is padded, and its vector does not depend on its neighbours."""
        skipped = 0
        if prompt and not self._pools_prompt:
            special = self._tokenizer.encode(prompt).special_tokens_mask
            skipped = len(special) - special[-1]
        shown = tqdm(
            texts, "Embedding", leave=False, unit=" texts", delay=_SECONDS_BEFORE_A_BAR, disable=not self._progress
        )
        vectors = np.array([self._pooled(prompt + text, skipped) for text in shown], np.float32)
        unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return unit

    def _pooled(self, text: str, skipped: int) -> Floats:
        tokens = self._tokenizer.encode(text.lower() if self._lowers else text)
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        inputs = {each.name: np.array([given[each.name]], np.int64) for each in self._session.get_inputs()}
        rows = self._session.run(None, inputs)[0][0]
        return np.concatenate([_POOLINGS[name][1](rows[min(skipped, len(rows) - 1) :]) for name in self._poolings])

    def _identity(self) -> str:
        settings = self._poolings, self._pools_prompt, self._lowers, self._tokenizer.to_str()
        digest = hashlib.sha256(repr(settings).encode())
        with self._graph.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
        return digest.hexdigest()[:32]


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _pooling(folder: Path) -> tuple[list[str], bool]:
    """The poolings whose vectors are joined, and whether they take in the prompt's tokens."""
    settings = {}
    for module in _read(folder / "modules.json"):
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            settings = json.loads((folder / module["path"] / "config.json").read_bytes())
        elif kind not in ("Transformer", "Normalize"):
            raise ValueError(f"its {kind} module runs only on PyTorch")
    flagged = [name for name, (flag, _) in _POOLINGS.items() if settings.get(f"pooling_mode_{flag}")]
    named = settings.get("pooling_mode") or flagged or "mean"
    names = [named] if isinstance(named, str) else list(named)
    if unknown := set(names) - _POOLINGS.keys():
        raise ValueError(f"its pooling {min(unknown)!r} runs only on PyTorch")
    return names, bool(settings.get("include_prompt", True))


def _tokenizer(folder: Path) -> Any:
    most = _read(folder / "sentence_bert_config.json").get("max_seq_length") or min(
        _read(folder / "tokenizer_config.json").get("model_max_length", _MOST_TOKENS),
        _read(folder / "config.json").get("max_position_embeddings", _MOST_TOKENS),
    )
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(most)
    return tokenizer


def _session(graph: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # Errors alone are printed.
    # ONNX Runtime does not read this variable itself, and PyTorch and NumPy do.
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        options.intra_op_num_threads = int(threads)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Idle threads would keep cores busy.
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
