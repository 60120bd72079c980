"""Whether the folder that a power cut or a failed call has left is one that we promise."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path
from random import Random

from diskbm25 import Index, IndexNotFound, NotAnIndex, StorageError
from diskbm25.storage.files import DATA, LMDB_LOCK
from diskbm25.storage.locks import WRITER_LOCK
from tools.crash import Broken, Model, write
from tools.power.disk import SECTOR

State = Model | None  # None stands for no index


def which_state(index: Index, allowed: Sequence[State]) -> Model:
    """Returns the allowed model that the index equals."""
    commit, failure = index.record("commit") or 0, None
    for model in allowed:
        if model is not None and model.commit == commit:
            try:
                model.compare(index)
                return model
            except Broken as mismatch:
                failure = mismatch
    raise failure or Broken(f"the index is at commit {commit}, and should be at {_describe(allowed)}")


def audit_image(path: Path, allowed: Sequence[State], mode: int | None) -> None:
    """The index must be in an allowed state, pass `check`, and take a write that leaves nothing stray."""
    try:
        index = Index.open(path)
    except (IndexNotFound, NotAnIndex):
        if None not in allowed:
            raise Broken(f"there is no index, and it should be at {_describe(allowed)}") from None
        index, allowed = Index.create(path, language="none"), [Model()]
    with index:
        model = which_state(index, allowed)
        index.check()
        write(index, model.commit + 1)
        which_state(index, [model.at(model.commit + 1)])
        index.check()
    if strays := set(os.listdir(path)) - {DATA, LMDB_LOCK, WRITER_LOCK}:
        raise Broken(f"{sorted(strays)} stay in the folder after a write")
    if mode is not None and stat.S_IMODE((path / DATA).stat().st_mode) != mode:
        raise Broken("the data file has lost its permissions")


def audit_error(error: Exception, code: int, path: Path, before: State) -> None:
    """The message must name the index and the cause, and say truly what is left."""
    message = str(error)
    if not isinstance(error, StorageError):
        raise Broken(f"the error is {error!r}")
    if f"{path}:" not in message or os.strerror(code) not in message:
        raise Broken(f"the message does not name the index and the cause: {message}")
    if before is None and (path / DATA).exists():
        raise Broken(f"a failed creation has left an index, and says: {message}")
    if ("no index was made" if before is None else "as its last commit left it") not in message:
        raise Broken(f"the message does not say what is left: {message}")


def spoil_reader_table(path: Path, stale: bytes, rng: Random) -> None:
    """LMDB writes `lock.mdb` through a map, which the shim cannot see, and never syncs it. So it may hold anything."""
    table = path / LMDB_LOCK
    if table.exists():
        size = table.stat().st_size
        fillings = [stale.ljust(size, b"\0"), bytes(size), rng.randbytes(size)]
        table.write_bytes(b"".join(rng.choice(fillings)[at : min(at + SECTOR, size)] for at in range(0, size, SECTOR)))


def _describe(states: Sequence[State]) -> str:
    return " or ".join(dict.fromkeys("no index" if state is None else f"commit {state.commit}" for state in states))
