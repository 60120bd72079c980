"""The papers' sentence vectors on disk: a file of float32 rows for each weighting, and a catalogue of the rows.

The catalogue, in SQLite, is the truth. An update writes only to rows that it lists as free or does not list yet, and
syncs them before it commits; a reader holds a transaction while it scans. So neither a crash nor another process can
show a paper with the wrong vector.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from .. import Error, InvalidArgument, Reader, StorageError, system
from .averaging import WEIGHTINGS, Averager
from .papers import paper_texts
from .words import Matrix

_SCHEMA = """
    CREATE TABLE papers (row INTEGER PRIMARY KEY, id BLOB UNIQUE, digest BLOB);  -- a free row has no id
    CREATE TABLE state (stamp TEXT);  -- of the commit that the rows describe
    INSERT INTO state VALUES ('');
"""
_ROWS_A_SCAN, _COSINES_A_SCAN = 1 << 15, 1 << 22
_ROWS_A_PRODUCT = 1024  # BLAS copies a larger matrix before it multiplies it by a narrow one
_PATIENCE = 3600  # seconds, for another process's update

_Best = tuple[NDArray[np.intp], Matrix]  # rows and their cosines, the highest first


class Prepared(NamedTuple):
    """What `prepare` did.

    Attributes:
        papers: How many papers now have vectors.
        embedded: How many vectors this call made.
        removed: How many it removed, because their papers have gone.
    """

    papers: int
    embedded: int
    removed: int


class Vectors:
    def __init__(self, folder: Path) -> None:
        if not folder.exists():
            raise InvalidArgument(f"there are no word vectors in {folder}; run `diskbm25 cite prepare` first")
        self._folder = folder
        self._maps: dict[str, Matrix] = {}
        with self._explained():
            self._identity = self._identify()
            self.averager = Averager.load(folder)

    @classmethod
    def create(cls, folder: Path, averager: Averager) -> "Vectors":
        averager.save(folder)
        with closing(sqlite3.connect(folder / "papers.sqlite")) as catalogue:
            catalogue.executescript(_SCHEMA)
        for weighting in WEIGHTINGS:
            (folder / f"{weighting}.f32").touch()
        return cls(folder)

    def was_rebuilt(self) -> bool:
        with self._explained():
            return self._identify() != self._identity

    def follow(self, snapshot: Reader, progress: bool) -> Prepared:
        """Catch up with the index. Only papers whose text has changed are embedded."""
        with self._transaction() as catalogue:
            if catalogue.execute("SELECT 1 FROM state WHERE stamp = ?", [_stamp(snapshot)]).fetchone():
                return Prepared(len(snapshot), 0, 0)
        with self._transaction("IMMEDIATE") as catalogue:
            catalogue.execute("CREATE TEMP TABLE live (row INTEGER PRIMARY KEY)")
            catalogue.execute("CREATE TEMP TABLE free (row INTEGER PRIMARY KEY)")
            catalogue.execute("INSERT INTO free SELECT row FROM papers WHERE id IS NULL")
            embedded = self._embed_changed(catalogue, snapshot, progress)
            gone = catalogue.execute("UPDATE papers SET id = NULL WHERE id IS NOT NULL AND row NOT IN live")
            catalogue.execute("UPDATE state SET stamp = ?", [_stamp(snapshot)])
            return Prepared(len(snapshot), embedded, gone.rowcount)

    def _embed_changed(self, catalogue: sqlite3.Connection, snapshot: Reader, progress: bool) -> int:
        embedded = 0
        with ExitStack() as stack:
            files = [stack.enter_context(open(self._folder / f"{name}.f32", "r+b", 0)) for name in WEIGHTINGS]
            for id, text in tqdm(paper_texts(snapshot), "Vectors", len(snapshot), unit=" papers", disable=not progress):
                digest = hashlib.blake2b(_bytes(text), digest_size=16).digest()
                found = catalogue.execute("SELECT row FROM papers WHERE id = ? AND digest = ?", [_bytes(id), digest])
                [row] = found.fetchone() or [None]
                if row is None:
                    row, embedded = _take_row(catalogue, _bytes(id), digest), embedded + 1
                    for file, vector in zip(files, self.averager.embed(snapshot.analyze(text)), strict=True):
                        file.seek(row * vector.nbytes)
                        file.write(vector.tobytes())
                catalogue.execute("INSERT INTO live VALUES (?)", [row])
            for file in files:
                system.flush(file.fileno())
        return embedded

    def nearest(self, weighting: str, queries: Matrix, k: int, among: Iterable[str] | None = None) -> list[list[str]]:
        """The `k` papers, of all or of `among`, with the highest cosine to each query. Equals are in row order."""
        known = np.count_nonzero(queries, axis=1) > 0  # a query with no known word is near nothing
        found = iter(self._scan(weighting, queries[known], k, among) if known.any() else ())
        return [next(found) if each else [] for each in known]

    def _scan(self, weighting: str, queries: Matrix, k: int, among: Iterable[str] | None) -> list[list[str]]:
        with self._transaction() as catalogue:
            matrix = self._matrix(catalogue, weighting)
            barred = _rows_outside(catalogue, among)
            best = [(np.empty(0, np.intp), np.empty(0, np.float32))] * len(queries)
            step = max(1, min(_ROWS_A_SCAN, _COSINES_A_SCAN // len(queries)))
            for start in range(0, len(matrix), step):
                cosines = _products(matrix[start : start + step], queries)
                cosines[:, barred[(start <= barred) & (barred < start + step)] - start] = -np.inf
                best = [_keep_best(so_far, own, start, k) for so_far, own in zip(best, cosines, strict=True)]
            return [[_id_at(catalogue, int(row)) for row in rows] for rows, _ in best]

    def cosines(self, weighting: str, queries: Matrix, ids: Sequence[Sequence[str]]) -> list[Matrix]:
        """Gives the cosines of each query with its own papers."""
        with self._transaction() as catalogue:
            matrix = self._matrix(catalogue, weighting)
            places = (np.array([_row_of(catalogue, id) for id in own], np.intp) for own in ids)
            return [np.where(rows < 0, 0, matrix[rows] @ query) for query, rows in zip(queries, places, strict=True)]

    def _matrix(self, catalogue: sqlite3.Connection, weighting: str) -> Matrix:
        """The map is kept, since faulting its pages in again would cost as much as the scan."""
        shape, matrix = (_row_count(catalogue), self.averager.dimensions), self._maps.get(weighting)
        if matrix is None or matrix.shape != shape:
            path = self._folder / f"{weighting}.f32"
            matrix = self._maps[weighting] = np.asarray(np.memmap(path, np.float32, "r", shape=shape))
        return matrix

    def _identify(self) -> tuple[int, int]:
        status = (self._folder / "words.npy").stat()
        return status.st_ino, status.st_mtime_ns

    @contextmanager
    def _transaction(self, kind: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        """On a connection of its own, so that threads and forks need no care."""
        with self._explained():
            catalogue = sqlite3.connect(self._folder / "papers.sqlite", _PATIENCE)
            with closing(catalogue), catalogue:
                catalogue.execute(f"BEGIN {kind}")
                yield catalogue

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, ValueError, EOFError, BadZipFile) as error:
            if isinstance(error, Error):
                raise
            raise StorageError(
                f"cannot use the vectors in {self._folder} ({error}); see that it can be written to, "
                "or run `diskbm25 cite prepare --rebuild`"
            ) from error


def _products(papers: Matrix, queries: Matrix) -> Matrix:
    """A row for each query."""
    columns, products = queries.T.copy(), np.empty((len(queries), len(papers)), np.float32)
    for start in range(0, len(papers), _ROWS_A_PRODUCT):
        products[:, start : start + _ROWS_A_PRODUCT] = (papers[start : start + _ROWS_A_PRODUCT] @ columns).T
    return products


def _keep_best(so_far: _Best, cosines: Matrix, start: int, k: int) -> _Best:
    """`cosines` are those of the rows from `start` on, and -inf for a free one."""
    rows, scores = so_far
    least = scores[-1] if len(scores) == k else np.sort(cosines)[-k:][0]
    better = np.flatnonzero(cosines >= max(least, -2))  # -2 is below any cosine, and above the -inf.
    rows, scores = np.concatenate([rows, better + start]), np.concatenate([scores, cosines[better]])
    order = np.argsort(-scores, kind="stable")[:k]
    return rows[order], scores[order]


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _stamp(snapshot: Reader) -> str:
    """An index that was built again may have come to the same commit number."""
    stats = snapshot.stats()
    return f"{stats.commit} {stats.documents} {stats.total_length} {stats.data_bytes}"


def _row_count(catalogue: sqlite3.Connection) -> int:
    return int(catalogue.execute("SELECT coalesce(max(row) + 1, 0) FROM papers").fetchone()[0])


def _rows_outside(catalogue: sqlite3.Connection, among: Iterable[str] | None) -> NDArray[np.intp]:
    """The free rows, and those of the papers that are not `among` the given ones."""
    if among is None:
        return np.fromiter((row for [row] in catalogue.execute("SELECT row FROM papers WHERE id IS NULL")), np.intp)
    kept = set(map(_bytes, among))
    return np.fromiter((row for row, id in catalogue.execute("SELECT row, id FROM papers") if id not in kept), np.intp)


def _id_at(catalogue: sqlite3.Connection, row: int) -> str:
    return str(catalogue.execute("SELECT id FROM papers WHERE row = ?", [row]).fetchone()[0], errors="surrogatepass")


def _row_of(catalogue: sqlite3.Connection, id: str) -> int:
    """Gives the paper's row, or -1 if another process has followed a later commit, which deleted it."""
    return int((catalogue.execute("SELECT row FROM papers WHERE id = ?", [_bytes(id)]).fetchone() or [-1])[0])


def _take_row(catalogue: sqlite3.Connection, id: bytes, digest: bytes) -> int:
    [free] = catalogue.execute("SELECT min(row) FROM free").fetchone()
    row: int = _row_count(catalogue) if free is None else free
    catalogue.execute("DELETE FROM free WHERE row = ?", [row])
    catalogue.execute("UPDATE papers SET id = NULL WHERE id = ?", [id])
    catalogue.execute("REPLACE INTO papers VALUES (?, ?, ?)", [row, id, digest])
    return row
