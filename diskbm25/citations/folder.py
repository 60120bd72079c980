"""Where an index's vectors, models and cache are kept."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import Reader, StorageError, UnsupportedFormat, system

PathLike = str | os.PathLike[str]

FORMAT = 1


class Folder:
    """The paths in a folder whose format this release reads. Making one raises `UnsupportedFormat` for any other."""

    def __init__(self, index: Reader, path: PathLike | None) -> None:
        root = Path(index.path, "citations") if path is None else Path(path)
        self.vectors = root / "vectors"
        self.cache = root / "cache"
        self.models = root / "models"
        self.default = root / "default"
        self._marker = root / "format"
        if (found := self._format()) > FORMAT:
            raise UnsupportedFormat(
                f"{root} has format {found}, and this release reads up to {FORMAT}; "
                "upgrade diskbm25, or give another folder with --folder"
            )

    def mark(self) -> None:
        """Records the folder's format. The marker appears whole, so that another process never reads half of it."""
        if not self._marker.exists():
            self._marker.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".format-", dir=self._marker.parent) as scratch:
                with open(written := Path(scratch, "format"), "w") as file:
                    print(FORMAT, file=file, flush=True)
                    system.flush(file.fileno())
                written.replace(self._marker)

    def _format(self) -> int:
        try:
            return int(self._marker.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return 1  # The first release wrote no marker.
        except (OSError, ValueError):
            raise StorageError(
                f"{self._marker} should hold the number of the folder's format, and cannot be read as one; "
                "delete it if no newer release has written there"
            ) from None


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
