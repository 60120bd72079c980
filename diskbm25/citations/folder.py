"""Where an index's vectors, models and cache are kept."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import Reader

PathLike = str | os.PathLike[str]


class Folder:
    def __init__(self, index: Reader, path: PathLike | None) -> None:
        root = Path(index.path, "citations") if path is None else Path(path)
        self.vectors = root / "vectors"
        self.cache = root / "cache"
        self.models = root / "models"
        self.default = root / "default"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `path` once it is filled, so that a failure loses nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        yield new
        try:
            if path.exists():
                path.rename(old)
            new.rename(path)
        finally:
            if old.exists() and not path.exists():
                old.rename(path)
