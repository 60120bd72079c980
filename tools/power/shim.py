"""Compiles `shim.c`, runs Python under it, and reads what it logs."""

import ctypes
import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from enum import IntEnum, IntFlag
from pathlib import Path
from typing import Any, NamedTuple

Kind = IntEnum("Kind", "WRITE WRITE_SYNC TRUNCATE CHMOD SYNC DATA_SYNC FAILED_SYNC CREATE REMOVE RENAME", start=0)
Syncs = IntFlag("Syncs", "FILES FOLDERS DESCRIPTORS")

_HEADER = struct.Struct("6l")
_process = ctypes.CDLL(None)


class Event(NamedTuple):
    """One call that changed a file or a folder, or synced it."""

    kind: Kind
    call: int  # the number by which a `Fault` names it
    inode: int
    folder: int  # the inode of the folder that gains or loses a name
    number: int  # an offset, a length, a mode, or the folder that a renamed file leaves
    payload: bytes  # the bytes written, a name, or "old/new"


class Fault(NamedTuple):
    """The call that is to fail, counting from 1, and its errno."""

    call: int
    error: int


def is_loaded() -> bool:
    return hasattr(_process, "power_watch")


def run_python(*arguments: str, **options: Any) -> subprocess.CompletedProcess[Any]:
    """Runs a new interpreter with the shim preloaded. The options are those of `subprocess.run`."""
    with tempfile.TemporaryDirectory() as folder:
        library = os.path.join(folder, "shim.so")
        subprocess.run(["cc", "-shared", "-fPIC", Path(__file__).with_name("shim.c"), "-o", library], check=True)
        environment = {**os.environ, "LD_PRELOAD": library}
        return subprocess.run([sys.executable, *arguments], env=environment, cwd=Path(__file__).parents[2], **options)


def _variable(name: str) -> ctypes.c_long:
    return ctypes.c_long.in_dll(_process, f"power_{name}")


class Recorder:
    """Logs this process's changes under a folder, for the length of a `with` block."""

    def __init__(self, root: Path, fault: Fault | None = None, ignored: int = 0) -> None:
        failing, error = fault or (0, 0)
        self._root = root
        self._variables = {"events": 0, "calls": 0, "failing": failing, "error": error, "ignored": ignored}
        self.events: list[Event] = []  # filled when the block ends

    def __enter__(self) -> "Recorder":
        for name, value in self._variables.items():
            _variable(name).value = value
        self._log = tempfile.TemporaryFile(buffering=0)
        _process.power_watch(bytes(self._root), self._log.fileno())
        return self

    def __exit__(self, *_: object) -> None:
        _process.power_watch(b"", -1)
        with self._log:
            self._log.seek(0)
            self.events = list(_parse(self._log.read()))

    @property
    def position(self) -> int:
        """The number of events so far."""
        return _variable("events").value

    @property
    def calls(self) -> int:
        """The number of calls so far that a `Fault` could have named."""
        return _variable("calls").value

    def take_fault(self) -> bool:
        """Returns whether the fault has struck since the last call, and if so lets the disk work again."""
        struck = 0 < _variable("failing").value <= self.calls
        if struck:
            _variable("failing").value = 0
        return struck


def _parse(log: bytes) -> Iterator[Event]:
    end = 0
    while end < len(log):
        kind, *details, size = _HEADER.unpack_from(log, end)
        end += _HEADER.size + size
        yield Event(Kind(kind), *details, log[end - size : end])
