"""Finds a model's settings and its ONNX file, and asks the Hugging Face hub only for what is not on disk."""

import os
from contextlib import suppress
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.utils import are_progress_bars_disabled, disable_progress_bars, enable_progress_bars

_GRAPHS = "onnx/model.onnx", "model.onnx"
_SETTINGS = [
    "config.json",
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "*_Pooling/config.json",
]
# Some mirrors of the hub leave out a repository's ONNX files, and serve this export of the same weights.
_EXPORTS = {"sentence-transformers/all-MiniLM-L6-v2": "Xenova/all-MiniLM-L6-v2"}


def locate(model: str, progress: bool) -> tuple[Path, Path]:
    """The folder of the model's settings, and its ONNX file. Raises `FileNotFoundError` if it has none."""
    if os.path.isdir(model):
        return Path(model), _graph_in(Path(model))
    hidden = not progress and not are_progress_bars_disabled()
    if hidden:
        disable_progress_bars()
    try:
        with suppress(OSError):
            return _fetch(model, offline=True)
        return _fetch(model, offline=False)
    finally:
        if hidden:
            enable_progress_bars()


def _fetch(model: str, offline: bool) -> tuple[Path, Path]:
    def folder(repository: str, files: list[str]) -> Path:
        return Path(snapshot_download(repository, allow_patterns=files, local_files_only=offline))

    # The ONNX file comes last, so that where it is on disk the settings are too.
    settings = folder(model, _SETTINGS)
    if not (settings / "tokenizer.json").exists():
        raise FileNotFoundError("it has no tokenizer.json")
    try:
        return settings, _graph_in(folder(model, [*_GRAPHS]))
    except FileNotFoundError:
        if model not in _EXPORTS:
            raise
        return settings, _graph_in(folder(_EXPORTS[model], [*_GRAPHS]))


def _graph_in(folder: Path) -> Path:
    for name in _GRAPHS:
        if (folder / name).is_file():
            return folder / name
    raise FileNotFoundError(f"it has no {_GRAPHS[0]}")
