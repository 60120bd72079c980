"""Models in folders: loading one, and saving one whole or not at all."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers

from ... import InvalidArgument, StorageError
from ..embedding.loading import ADVICE, loading
from ..folder import PathLike, replacing

RECORD = "training.json"  # how the model was trained; it also marks a folder that training may replace


@contextmanager
def _without_bars() -> Iterator[None]:
    """transformers draws a bar for every load and save, even into a log file."""
    settings: Any = transformers.utils.logging
    shown = settings.is_progress_bar_enabled()
    settings.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            settings.enable_progress_bar()


@contextmanager
def quietly_loading(model: PathLike, advice: str = ADVICE) -> Iterator[str]:
    with loading(model, advice) as name, _without_bars():
        yield name


@contextmanager
def saving(folder: PathLike, **record: object) -> Iterator[Path]:
    """Gives an empty folder to save a model in, which takes `folder`'s place if all goes well.

    Enter it before training, so that a folder that cannot be written costs no time.
    """
    target = Path(folder).resolve()
    try:
        _check_replaceable(target)
        with replacing(target) as new, _without_bars():
            yield new
            (new / RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
            _check_replaceable(target)
    except OSError as error:
        raise StorageError(f"cannot save the model in {str(target)!r}: {error}") from error


def _check_replaceable(target: Path) -> None:
    if target.exists() and not (target / RECORD).exists() and (target.is_file() or any(target.iterdir())):
        raise InvalidArgument(f"{str(target)!r} holds something other than a model trained here; choose another folder")
