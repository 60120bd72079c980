"""One model's vectors on disk: an SQLite file named for the model, with a row for each text's SHA-256."""

import hashlib
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from ... import StorageError
from ..folder import PathLike
from .pairs import Floats

_STORED = np.dtype("<f4")
_LOCK_WAIT_SECONDS = 60


class VectorCache:
    def __init__(self, folder: PathLike, model_identity: str) -> None:
        self._path = Path(folder, f"{model_identity}.sqlite3")

    def get(self, texts: Sequence[str]) -> dict[str, Floats]:
        """The vectors of those texts that have one."""
        found = {}
        with self._transaction() as database:
            for text in texts:
                for (vector,) in database.execute("SELECT vector FROM vectors WHERE digest = ?", (_digest(text),)):
                    found[text] = np.frombuffer(vector, _STORED)
        return found

    def put(self, vectors: Mapping[str, Floats]) -> None:
        rows = [(_digest(text), vector.astype(_STORED).tobytes()) for text, vector in vectors.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """A connection a call costs little beside a network, and is safe across threads and forks."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=_LOCK_WAIT_SECONDS)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB NOT NULL)")
                yield database
        except (OSError, sqlite3.Error) as error:
            raise StorageError(
                f"cannot use the cached vectors in {str(self._path)!r}: {error}. "
                "The folder must be writable; a damaged file may be deleted, and is made again"
            ) from error


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
