"""Marks for what cannot apply on Windows, and the few steps that tests must take differently there."""

import ctypes
import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

from diskbm25.system import WINDOWS

WINE = WINDOWS and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")
KILLED = 9 if WINDOWS else -9  # the status of a process that has sent itself signal 9


def not_on_windows(lack):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows {lack}")


def _links_work():
    """Windows lets only some users make them, and Wine pretends to."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            Path(folder, "link").symlink_to(folder)
        except OSError:
            return False
        return Path(folder, "link").is_symlink()


LINKS_WORK = not WINDOWS or _links_work()

forks = not_on_windows("cannot fork")
signals = not_on_windows("has no such signal")
limits_file_size = not_on_windows("has no limit on a process's files")
removes_open_files = not_on_windows("cannot remove, move or shorten an open index")
needs_terminal = not_on_windows("has no pseudo-terminals")
needs_bash = not_on_windows("has no bash")
needs_links = pytest.mark.skipif(not LINKS_WORK, reason="Windows does not let this user make links")


def die():
    """Ends this process with no clearing up. On Windows the number becomes its status."""
    os.kill(os.getpid(), 9 if WINDOWS else signal.SIGKILL)


def limit_file_size(size):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def is_running(pid):
    if WINDOWS:
        import _winapi

        try:
            process = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, int(pid))
        except OSError:
            return False
        running = _winapi.WaitForSingleObject(process, 0) == _winapi.WAIT_TIMEOUT
        _winapi.CloseHandle(process)
        return running
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return state[:1] not in ("", "Z")


def wait_until_forgotten(pids):
    """On Windows, LMDB takes a dead process for alive until the last handle to it is closed."""
    if WINDOWS:
        import _winapi

        deadline = time.monotonic() + 10  # A number may have passed to another process.
        for pid in pids:
            with suppress(OSError):
                while time.monotonic() < deadline:
                    _winapi.CloseHandle(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid))
                    time.sleep(0.01)


def open_descriptors():
    if not WINDOWS:
        return len(os.listdir("/dev/fd"))
    count = 0
    for descriptor in range(256):
        with suppress(OSError):
            count += bool(os.fstat(descriptor))
    return count
