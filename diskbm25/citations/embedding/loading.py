"""Errors in loading a model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from ... import Error
from ..folder import PathLike

ADVICE = "Give a model's folder, or its name on the Hugging Face hub"


@contextmanager
def loading(model: PathLike, advice: str = ADVICE) -> Iterator[str]:
    """Around the loading of a model, whose name it gives. The libraries below raise errors of every kind."""
    name = os.fspath(model)
    try:
        if not os.path.isdir(name) and (isinstance(model, os.PathLike) or not name or name.startswith(("/", "."))):
            raise FileNotFoundError("there is no such folder")
        yield name
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise Error(f"cannot load the model {name!r}: {cause:.300}. {advice}") from error
