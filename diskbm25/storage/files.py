"""An index's folder: recognising one, making one, and what the system's refusals mean."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

import lmdb

from .. import system, tuning
from ..errors import Busy, CorruptIndex, Error, IndexExists, IndexNotFound, NotAnIndex, StorageError
from ..kernel.base.guards import scope
from .headers import latest_header
from .locks import WRITER_LOCK, writer_lock

DATA = "data.mdb"
LMDB_LOCK = "lock.mdb"
UNFINISHED = "data.new"
PARTS = "data.parts"  # a folder of what a merge is working on
READER_SLOTS = 2048

Values = Iterable[tuple[bytes, bytes]]  # in key order

_ADVICE = "Check the free disk space, quotas and permissions"
_SLOT_BYTES = 64
_LOCK_HEADER_BYTES = 128
_DAMAGE = (
    lmdb.CorruptedError,
    lmdb.PageNotFoundError,
    lmdb.InvalidError,
    lmdb.BadTxnError,
    lmdb.CursorFullError,
    lmdb.IncompatibleError,
)


def translate(error: Exception, path: str) -> Error:
    if isinstance(error, _DAMAGE):
        return CorruptIndex(f"LMDB cannot follow its own pages in {path} ({error})")
    if isinstance(error, lmdb.VersionMismatchError):
        return NotAnIndex(f"{path} holds an LMDB database that is not a diskbm25 index; check the path")
    if isinstance(error, lmdb.ReadersFullError):
        return Busy(f"{path} has {READER_SLOTS:,} reads open at once; close some snapshots, or their processes")
    return StorageError(f"cannot use {path}: {error}. {_ADVICE}; the index is as its last commit left it")


@scope
def translated(path: str) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except (lmdb.Error, OSError) as error:
        raise translate(error, path) from error


def require_index(path: str) -> None:
    """Raises unless the folder has a data file, and changes nothing. A folder that we may not enter raises OSError."""
    try:
        os.stat(os.path.join(path, DATA))
    except (FileNotFoundError, NotADirectoryError):
        if not os.path.exists(path):
            raise IndexNotFound(f"there is no index at {path}; check the path, or create one there") from None
        raise NotAnIndex(f"{path} is not a diskbm25 index; give the folder that the index was created in") from None


def identity(file: str | int) -> tuple[int, int] | None:
    """A file's device and inode, which stay the same when it is moved. None if there is no such file."""
    try:
        status = os.stat(file)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_dev, status.st_ino


def used_bytes(database: lmdb.Environment, page_size: int) -> int:
    return (database.info()["last_pgno"] + 1) * page_size


def whole_pages(size: int) -> int:
    """Rounds up to 64 KiB, which is a whole number of pages on any system."""
    return (size + 0xFFFF) & ~0xFFFF


def create(path: str, values: Values) -> None:
    with creating(path):
        write_unfinished(path, values)


@scope
def creating(path: str) -> Iterator[None]:
    """The body makes the `UNFINISHED` file. The folder then becomes an index in one step, or not at all."""
    with _explaining_creation(path), translated(path):
        _require_vacant(path)
        made = not os.path.exists(path)
        _make_folder(path)
        with _removing_lock_at_failure(path, made), _creator_lock(path):
            try:
                _discard_parts(path)  # A merge that was killed may have left some.
                yield
                _discard_parts(path)
                _write_reader_table(path)
                _install_or_withdraw(path)
            except BaseException:
                if not os.path.exists(os.path.join(path, DATA)):
                    _remove_traces(path, made)
                raise


def write_unfinished(path: str, values: Values) -> None:
    """Writes a data file with no free space in it, which nobody else sees until `install`."""
    file = os.path.join(path, UNFINISHED)
    discard(file)
    with lmdb.open(file, subdir=False, lock=False, sync=False, mode=0o666, map_size=1 << 20, lib_version=0) as new:
        page_size = new.stat()["psize"]
        for batch, size in batches(values):
            new.set_mapsize(whole_pages(used_bytes(new, page_size) + 4 * size + (1 << 20)))
            with new.begin(write=True) as transaction:
                if not all(transaction.put(key, value, append=True) for key, value in batch):
                    raise CorruptIndex("its keys are out of order")
        used = used_bytes(new, page_size)
    os.truncate(file, used)
    system.sync(file)  # The long wait is here, and not in `install`, during which a compaction holds readers back.


def install(path: str) -> None:
    """Make the folder's new data file the real one, durably, with the permissions that it has now."""
    system.sync(os.path.join(path, UNFINISHED))
    system.replace(os.path.join(path, UNFINISHED), os.path.join(path, DATA))
    system.sync(path)


def discard(file: str) -> None:
    if os.path.exists(file):
        os.remove(file)


def discard_blank(path: str) -> None:
    """Removes a data file that has never had a commit, and its locks. Every index's file has had one."""
    with suppress(Error, OSError):
        if _is_blank(path):
            with writer_lock(path, 0):  # Otherwise a creator could put its file there just before the removal.
                if _is_blank(path):
                    os.remove(os.path.join(path, DATA))
                    _remove_traces(path, folder_too=False)


def _is_blank(path: str) -> bool:
    with open(os.path.join(path, DATA), "rb") as file:
        return latest_header(file.fileno()).transaction == 0


def _install_or_withdraw(path: str) -> None:
    """A creation that reports a failure leaves no index, so that it can be run again."""
    try:
        install(path)
    except OSError:
        discard(os.path.join(path, DATA))
        raise


@scope
def _explaining_creation(path: str) -> Iterator[None]:
    """The usual message speaks of a last commit, and may name a part of a merge that has since been removed."""
    try:
        yield
    except StorageError as error:
        if os.path.exists(os.path.join(path, DATA)):
            raise
        cause = error.__cause__ or error
        raise StorageError(f"cannot create {path}: {cause}. {_ADVICE}; no index was made there") from cause


def _discard_parts(path: str) -> None:
    if os.path.exists(parts := os.path.join(path, PARTS)):
        from shutil import rmtree  # It is slow to import, and a search never needs it.

        rmtree(parts)
        system.sync(path)  # Nothing would remove parts that a power cut brought back beside an index.


def batches(values: Values) -> Iterator[tuple[Values, int]]:
    """Yields one transaction's worth of values at a time, with their size."""
    batch, size = [], 0
    for key, value in values:
        batch.append((key, value))
        size += len(key) + len(value)
        if size >= tuning.transaction_bytes:
            yield batch, size
            batch, size = [], 0
    yield batch, size


def _write_reader_table(path: str) -> None:
    """LMDB would map a sparse file, and on a full disk, taking a slot in that kills the process with SIGBUS."""
    file = os.path.join(path, LMDB_LOCK)
    discard(file)  # A deleted index's readers may still be using it.
    with open(file, "wb") as table:
        table.write(bytes(_LOCK_HEADER_BYTES + READER_SLOTS * _SLOT_BYTES))


def _require_vacant(path: str) -> None:
    """An empty folder will do, and so will what an interrupted creation left."""
    names = set(os.listdir(path)) if os.path.isdir(path) else set()
    if DATA in names:
        raise IndexExists(f"there is already an index at {path}; open it, or choose another path")
    if os.path.isfile(path) or names - {WRITER_LOCK, LMDB_LOCK, UNFINISHED, PARTS}:
        raise NotAnIndex(f"{path} is not a diskbm25 index, and holds other data; choose a new or empty folder")


@scope
def _creator_lock(path: str) -> Iterator[None]:
    """Waits only while the folder is vacant: the creator that won may go straight on to a long write."""
    with writer_lock(path, None, while_waiting=partial(_require_vacant, path)):
        _require_vacant(path)
        yield


@scope
def _removing_lock_at_failure(path: str, folder_too: bool) -> Iterator[None]:
    """Where an open file cannot be removed, the lock goes once we have left it, unless another creator is there."""
    try:
        yield
    except BaseException:
        if not system.CAN_REPLACE_OPEN_FILES and not os.path.exists(os.path.join(path, DATA)):
            with suppress(OSError):
                discard(os.path.join(path, WRITER_LOCK))
                if folder_too:
                    os.rmdir(path)
        raise


def _remove_traces(path: str, folder_too: bool) -> None:
    with suppress(OSError):
        _discard_parts(path)
    with suppress(OSError):
        for name in UNFINISHED, LMDB_LOCK, WRITER_LOCK:
            discard(os.path.join(path, name))
        if folder_too:
            os.rmdir(path)


def _make_folder(path: str) -> None:
    """Makes it and its missing ancestors, each durably before the next.

    So only the deepest that is there already can be one that another creator has made and not yet synced.
    """
    parent = os.path.dirname(os.path.abspath(path))
    if not os.path.exists(path):
        _make_folder(parent)
        os.makedirs(path, exist_ok=True)
    if not os.path.ismount(path):
        with suppress(PermissionError):  # We may pass through a folder that we may not open.
            system.sync(parent)
