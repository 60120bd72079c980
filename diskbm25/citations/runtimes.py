"""Chooses what runs a model. Each runtime is imported when it is needed, as PyTorch takes seconds."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, Protocol

from .. import Error
from ..frontend.helpers import needs
from .folder import PathLike

DEFAULT_BI_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class Model(Protocol):
    def score(self, texts: Sequence[str], candidates: Sequence[Sequence[str]]) -> Sequence[Any]: ...


def has_pytorch() -> bool:
    return find_spec("sentence_transformers") is not None


def load_model(kind: str, location: PathLike, cache: PathLike, progress: bool) -> Model:
    """ONNX Runtime runs the default bi-encoder, and others where there is no PyTorch."""
    if kind == "bi-encoder" and not has_pytorch():
        return _on_onnx(location, cache, progress)
    if kind == "bi-encoder" and location == DEFAULT_BI_ENCODER:
        with suppress(Error):  # A machine with no network may have only PyTorch's copy of the model.
            return _on_onnx(location, cache, progress)
    from . import neural

    if kind == "bi-encoder":
        return neural.BiEncoder(location, cache)
    return neural.InferSent.load(location) if kind == "infersent" else neural.PairClassifier(location)


def _on_onnx(location: PathLike, cache: PathLike, progress: bool) -> Model:
    with needs("cite"):
        from .embedding.onnx import OnnxBiEncoder
    return OnnxBiEncoder(location, cache, progress)
