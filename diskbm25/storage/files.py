"""An index's folder: creating it, recognising it, and opening LMDB in it."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

import lmdb

from .. import tuning
from ..errors import CorruptIndex, Error, IndexExists, IndexNotFound, NotAnIndex, StorageError
from ..settings import Settings
from .locks import WRITER_LOCK, WriterLock
from .manifest import first_values, read_settings

DATA = "data.mdb"
LMDB_LOCK = "lock.mdb"
UNFINISHED = "data.new"

_MAX_READERS = 2048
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
    return StorageError(
        f"cannot use {path}: {error}. Check the free disk space, quotas and permissions; "
        "the index is as its last commit left it"
    )


@contextmanager
def translated(path: str) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except (lmdb.Error, OSError) as error:
        raise translate(error, path) from error


def require_index(path: str) -> os.stat_result:
    """The data file's status. Looks, and changes nothing."""
    if not os.path.exists(path):
        raise IndexNotFound(f"there is no index at {path}; check the path, or create one there")
    data = os.path.join(path, DATA)
    if os.path.isdir(path):
        os.stat(os.path.join(path, os.curdir))  # a folder that we may not enter is not a missing file
    if not os.path.isfile(data):
        raise NotAnIndex(f"{path} is not a diskbm25 index; give the folder that the index was created in")
    return os.stat(data)


def require_whole(size: int, needed: int, path: str) -> None:
    """Reading past a mapped file's end is a signal, not an error, so this comes before any read."""
    if size < needed:
        raise CorruptIndex(f"{os.path.join(path, DATA)} is truncated to {size:,} bytes")


def used_bytes(environment: lmdb.Environment, page_size: int) -> int:
    return (environment.info()["last_pgno"] + 1) * page_size


def generous_sizes(needed: int) -> Iterator[int]:
    """Map sizes to try in turn. Address space is free, unless a limit says otherwise."""
    size = max(tuning.least_map_bytes, 8 * needed) >> 16 << 16
    while size > needed:
        yield size
        size = size >> 17 << 16


def open_lmdb(path: str, extra: int) -> tuple[lmdb.Environment, bool]:
    """The environment, mapped with room for `extra` bytes more, and whether it is writable."""
    size = require_index(path).st_size
    require_whole(size, 2 * 4096, path)  # LMDB would take an empty file for a new database
    lock = os.path.join(path, LMDB_LOCK)
    if not os.path.exists(lock):  # nobody has it open: look first, so as to leave nothing in a stranger's folder
        with _open(path, size, readonly=True, lock=False) as unlocked:
            require_whole(size, used_bytes(unlocked, unlocked.stat()["psize"]), path)
            read_settings(unlocked.begin().get, path)
    lockable = os.access(lock if os.path.exists(lock) else path, os.W_OK)
    writable = lockable and os.access(os.path.join(path, DATA), os.W_OK)
    return _open(path, size + extra, readonly=not writable, lock=lockable), writable


def _open(path: str, size: int, *, readonly: bool, lock: bool) -> lmdb.Environment:
    for map_size in generous_sizes(size):
        try:
            return lmdb.open(
                path,
                map_size=map_size,
                readonly=readonly,
                lock=lock,
                create=False,
                mode=0o666,
                readahead=False,
                max_readers=_MAX_READERS,
                max_spare_txns=0,  # a forked child would free the spare's reader slot, which is its parent's
                lib_version=0,
            )
        except lmdb.MemoryError:
            continue
    raise OSError(errno.ENOMEM, "there is not enough address space to map it (see `ulimit -v`)")


def sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def install(path: str) -> None:
    """Make the folder's finished new data file the real one, durably."""
    sync(os.path.join(path, UNFINISHED))
    os.replace(os.path.join(path, UNFINISHED), os.path.join(path, DATA))
    sync(path)


def require_vacant(path: str) -> None:
    """An empty folder will do, and so will what an interrupted creation left."""
    if os.path.exists(os.path.join(path, DATA)):
        raise IndexExists(f"there is already an index at {path}; open it, or choose another path")
    if os.path.exists(path) and (not os.path.isdir(path) or set(os.listdir(path)) - {WRITER_LOCK, UNFINISHED}):
        if os.path.exists(os.path.join(path, DATA)):  # another process has just finished creating it
            return require_vacant(path)
        raise NotAnIndex(f"{path} is not a diskbm25 index, and holds other data; choose a new or empty folder")


@contextmanager
def creating(path: str) -> Iterator[str]:
    """Gives the name to write a data file under. It becomes an index in one step, or not at all."""
    require_vacant(path)
    made = not os.path.exists(path)
    os.makedirs(path, exist_ok=True)
    unfinished = os.path.join(path, UNFINISHED)
    with WriterLock(path, timeout=30):
        require_vacant(path)
        discard(unfinished)
        try:
            yield unfinished
            install(path)
        except BaseException:
            discard(unfinished)
            if made and os.listdir(path) == [WRITER_LOCK]:
                discard(os.path.join(path, WRITER_LOCK))
                os.rmdir(path)
            raise
    sync(os.path.dirname(path))


def discard(file: str) -> None:
    if os.path.exists(file):
        os.remove(file)


def create(path: str, settings: Settings) -> None:
    with (
        translated(path),
        creating(path) as file,
        lmdb.open(file, subdir=False, lock=False, sync=False, mode=0o666, map_size=1 << 26, lib_version=0) as new,
        new.begin(write=True) as transaction,
    ):
        for key, value in first_values(settings).items():
            transaction.put(key, value)
