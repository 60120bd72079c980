"""From files and tables to documents. docs/inputs.md describes them."""

import os
from typing import Any

from .corpus import Corpus
from .streams import BadInput, Progress, total_bytes
from .words import read_words


def read(*inputs: Any, id: str | None = None) -> Corpus:
    """The documents in files, folders and tables, streamed in order, each with an "id"."""
    return Corpus([os.fspath(path) for path in inputs], id)


__all__ = ["BadInput", "Corpus", "Progress", "read", "read_words", "total_bytes"]
