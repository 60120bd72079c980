"""All that differs between Linux, macOS and Windows. docs/systems.md says what a user sees of it.

The few calls that must keep the GIL are in kernel/base/system.h. Every search imports this module, so whatever is
slow to import waits for the function that needs it.
"""

import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subprocess import Popen

    from _typeshed import HasFileno

WINDOWS = sys.platform == "win32"

CAN_FORK = not WINDOWS
CAN_REPLACE_OPEN_FILES = not WINDOWS  # or remove them
FILE_SPANS_MAP = WINDOWS  # LMDB lengthens a file to the size of its map.
LMDB_MAY_USE_SEMAPHORES = not WINDOWS and sys.platform != "linux"
WATCHES_TREES = sys.platform != "linux"  # One watch covers a folder and all that is below it.
SENDS_WHOLE_WRITES = WINDOWS  # asyncio hands a socket all that it has, and hears nothing until all of it has gone.
BROKEN_PIPE_STATUS = 141  # Shells give this to a program that SIGPIPE has ended.
# A signal does not end a wait that begins just after it, nor any wait on Windows, so long waits go in these steps.
SIGNAL_SECONDS = 0.5

# Windows bars others from reading the bytes that a lock covers, so these lie beyond the end of any file.
_LOCKED_BYTE, _MAPPING_BYTE = 1 << 62, (1 << 62) + 1
_REPLACE_SECONDS = 1  # Virus scanners and search indexers hold a new file open for a moment.

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes.wintypes import DWORD, HANDLE

    _kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel32.CreateFileW.restype = _kernel32.CreateJobObjectW.restype = _kernel32.GetCurrentProcess.restype = HANDLE

    _LOCK_AT_ONCE, _LOCK_EXCLUSIVELY = 1, 2
    _MOVE_OVER, _MOVE_DURABLY = 1, 8
    _END_OF_FILE, _LOCK_IS_HELD = 38, 33  # error codes
    _EXTENDED_LIMITS, _LIMIT_MEMORY, _KILL_ON_CLOSE = 9, 0x100, 0x2000
    _NO_CRASH_DIALOGS = 3
    _READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING = 0x80, 7, 3
    _NS_BEFORE_1970 = 11_644_473_600 * 10**9  # Windows counts from 1601.

    class _Overlapped(ctypes.Structure):
        _fields_ = (("status", ctypes.c_size_t * 2), ("offset", ctypes.c_uint64), ("event", HANDLE))

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, as 64-bit Windows lays it out."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", DWORD),
            ("unused", ctypes.c_uint64 * 11),
            ("process_memory", ctypes.c_uint64),
            ("other_memory", ctypes.c_uint64 * 3),
        )

    def _succeeds(result: int, *tolerated: int) -> bool:
        if not result and ctypes.get_last_error() not in tolerated:
            raise ctypes.WinError(ctypes.get_last_error())
        return bool(result)

    def _handle(descriptor: int) -> HANDLE:
        return HANDLE(msvcrt.get_osfhandle(descriptor))

    def _lock_byte(file: "HasFileno", offset: int, flags: int) -> bool:
        place = ctypes.byref(_Overlapped(offset=offset))
        return _succeeds(_kernel32.LockFileEx(_handle(file.fileno()), flags, 0, 1, 0, place), _LOCK_IS_HELD)

    def _unlock_byte(file: "HasFileno", offset: int) -> None:
        _kernel32.UnlockFileEx(_handle(file.fileno()), 0, 1, 0, ctypes.byref(_Overlapped(offset=offset)))

    def _new_job(handle: HANDLE) -> HANDLE | None:
        """Puts a process in a job, which is what Windows sets limits on. A sandbox may forbid that."""
        job = HANDLE(_kernel32.CreateJobObjectW(None, None))
        if _kernel32.AssignProcessToJobObject(job, handle):
            return job
        _kernel32.CloseHandle(job)
        return None

    def _limit_job(job: HANDLE, flags: int, memory: int = 0) -> None:
        limits = _JobLimits(flags=flags, process_memory=memory)
        _kernel32.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))

    def _changed_ns(path: str) -> int | None:
        file = HANDLE(_kernel32.CreateFileW(path, _READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, 0, None))
        basics = (ctypes.c_int64 * 5)()  # FILE_BASIC_INFO, whose fourth time is that of the last change
        is_known = _kernel32.GetFileInformationByHandleEx(file, 0, basics, ctypes.sizeof(basics))
        _kernel32.CloseHandle(file)
        return int(basics[3]) * 100 - _NS_BEFORE_1970 if is_known else None

    def read_at(descriptor: int, size: int, offset: int, /) -> bytes:
        data, got, place = ctypes.create_string_buffer(size), DWORD(), ctypes.byref(_Overlapped(offset=offset))
        _succeeds(_kernel32.ReadFile(_handle(descriptor), data, size, ctypes.byref(got), place), _END_OF_FILE)
        return data.raw[: got.value]

else:
    import fcntl
    import resource

    read_at = os.pread


# Locks. The system releases each when its holder dies.


def lock(file: "HasFileno", *, exclusive: bool, wait: bool) -> bool:
    """Takes the lock in place of any that this descriptor holds, which is given up even if the attempt fails."""
    if sys.platform == "win32":
        unlock(file)
        return _lock_byte(file, _LOCKED_BYTE, _LOCK_EXCLUSIVELY * exclusive | _LOCK_AT_ONCE * (not wait))
    else:
        try:
            fcntl.flock(file, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB * (not wait))
        except BlockingIOError:
            return False
        return True


def unlock(file: "HasFileno") -> None:
    """It is safe to repeat."""
    if sys.platform == "win32":
        _unlock_byte(file, _LOCKED_BYTE)
    else:
        fcntl.flock(file, fcntl.LOCK_UN)


def lockable(folder: str, file: str) -> str:
    """What to open in order to lock a folder. Windows cannot lock one, so a file in it stands in."""
    return file if WINDOWS else folder


def map_in_turn(file: "HasFileno", make_map: Callable[[], object]) -> None:
    """Where a map sets its file's length, one process at a time may choose a size and map it.

    If `make_map` raises, the turn ends when the file is closed.
    """
    if sys.platform == "win32":
        _lock_byte(file, _MAPPING_BYTE, _LOCK_EXCLUSIVELY)
        make_map()
        _unlock_byte(file, _MAPPING_BYTE)
    else:
        make_map()


class Semaphore:
    """A named POSIX semaphore that exists already. Unlike a lock, it stays taken when its holder dies."""

    def __init__(self, name: bytes) -> None:
        import ctypes

        self._library = ctypes.PyDLL(None, use_errno=True)  # None of these calls waits, so they keep the GIL.
        self._library.sem_open.restype = ctypes.c_ssize_t
        if (address := self._library.sem_open(name, 0)) in (0, -1):  # Systems differ in which means failure.
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), os.fsdecode(name))
        self._handles = [ctypes.c_void_p(address)]

    def try_take(self) -> bool:
        return not self._library.sem_trywait(self._handles[0])

    def give(self) -> None:
        self._library.sem_post(self._handles[0])

    def close(self) -> None:
        """It is safe to repeat."""
        while self._handles:
            self._library.sem_close(self._handles.pop())


# Files


def flush(descriptor: int) -> None:
    """Returns once the drive has what was written. On macOS, `fsync` leaves it in the drive's cache, in no order."""
    os.fsync(descriptor)
    if sys.platform == "darwin":
        with suppress(OSError):  # Some file systems have nothing stronger.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def will_need(descriptor: int, offset: int, size: int) -> None:
    """Has the system start to read these bytes into its cache, where it takes such advice."""
    if hasattr(os, "posix_fadvise"):
        os.posix_fadvise(descriptor, offset, size, os.POSIX_FADV_WILLNEED)


def sync(path: str) -> None:
    """Flushes a file, or a folder's list of names. Windows cannot open a folder, and `replace` is durable there."""
    if WINDOWS and os.path.isdir(path):
        return
    descriptor = os.open(path, os.O_RDWR if WINDOWS else os.O_RDONLY)
    try:
        flush(descriptor)
    finally:
        os.close(descriptor)


def replace(source: str, target: str) -> None:
    """As `os.replace`. On Windows it raises `PermissionError` if either file stays open anywhere."""
    if sys.platform == "win32":
        deadline = time.monotonic() + _REPLACE_SECONDS
        while not _kernel32.MoveFileExW(source, target, _MOVE_OVER | _MOVE_DURABLY):
            code = ctypes.get_last_error()
            error = OSError(None, ctypes.FormatError(code), source, code, target)
            if not isinstance(error, PermissionError) or time.monotonic() >= deadline:
                raise error
            time.sleep(0.02)
    else:
        os.replace(source, target)


def may_write(path: str) -> bool:
    """On Windows, `os.access` ignores access lists, so a file is tried."""
    if not WINDOWS or not os.path.isfile(path):
        return os.access(path, os.W_OK)
    try:
        os.close(os.open(path, os.O_RDWR))
    except PermissionError:
        return False
    return True


def copy_permissions(status: os.stat_result, file: str) -> None:
    """So that the same users can write `file`, where we may see to that. On Windows it has its folder's."""
    if sys.platform != "win32":
        os.chmod(file, status.st_mode)
        with suppress(PermissionError):
            os.chown(file, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)


def is_link(status: os.stat_result) -> bool:
    """Of what `os.lstat` gives. A junction is Windows's other kind of link to a folder."""
    if sys.platform == "win32":
        return stat.S_ISLNK(status.st_mode) or status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    else:
        return stat.S_ISLNK(status.st_mode)


def lstat(path: str) -> os.stat_result:
    """As `os.lstat`. On Windows too, a file's `st_ctime_ns` is when it last changed, and not when it was made."""
    status = os.lstat(path)
    if sys.platform == "win32" and stat.S_ISREG(status.st_mode) and (changed := _changed_ns(path)) is not None:
        named = {name: getattr(status, name) for name in ("st_mtime_ns", "st_reparse_tag")}
        return os.stat_result(tuple(status), {**named, "st_ctime_ns": changed})
    return status


def with_slashes(path: str) -> str:
    """Ids are spelt with forward slashes, so that they are the same on every system."""
    return path.replace(os.sep, "/")


def address_space() -> int | None:
    """The bytes that this process may map, if they are limited."""
    if sys.platform == "win32":
        return None
    else:
        limit, _ = resource.getrlimit(resource.RLIMIT_AS)
        return None if limit == resource.RLIM_INFINITY else limit


# Processes


def at_fork(**steps: Callable[[], object]) -> None:
    """As `os.register_at_fork`."""
    if sys.platform != "win32":
        os.register_at_fork(**steps)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def return_freed_memory() -> None:
    """glibc would otherwise keep it."""
    import ctypes

    if not WINDOWS and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def stop_signals() -> tuple[int, ...]:
    """Those that ask a process to stop. On Windows, another program can send only Ctrl-Break."""
    import signal

    if sys.platform == "win32":
        return signal.SIGTERM, signal.SIGBREAK
    else:
        return (signal.SIGTERM,)


def set_alarm(seconds: int, action: Callable[[], object]) -> None:
    """For the main thread. On Windows, `action` runs on another."""
    if sys.platform == "win32":
        import threading

        timer = threading.Timer(seconds, action)
        timer.daemon = True
        timer.start()
    else:
        import signal

        signal.signal(signal.SIGALRM, lambda *_: action())
        signal.alarm(seconds)


def start_worker(command: Callable[[int], Sequence[str]], held: ExitStack, **options: Any) -> "Popen[bytes]":
    """Starts a process that Ctrl-C does not reach, and that ends when `held` is closed or this process dies.

    `command` is given a number, which the worker must pass to `Confinement`.
    """
    import subprocess

    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        process = subprocess.Popen(command(-1), creationflags=flags, **options)
        if job := _new_job(HANDLE(int(process._handle))):  # type: ignore[attr-defined]
            held.callback(_kernel32.CloseHandle, job)
            _limit_job(job, _KILL_ON_CLOSE)
    else:
        lifeline, our_end = os.pipe()
        held.callback(os.close, our_end)
        held.callback(os.close, lifeline)
        process = subprocess.Popen(command(lifeline), pass_fds=[lifeline], start_new_session=True, **options)
    held.enter_context(process)
    held.callback(process.kill)
    return process


class Confinement:
    """Made once by a process of `start_worker`. Its limits end the process even inside a parser's C code."""

    def __init__(self, lifeline: int) -> None:
        if sys.platform == "win32":
            _kernel32.SetErrorMode(_NO_CRASH_DIALOGS)
            self._job = _new_job(HANDLE(_kernel32.GetCurrentProcess()))
        else:
            import signal

            for number in signal.SIGIO, signal.SIGALRM:
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, ())
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())  # SIGIO comes when the parent's end of this pipe closes.
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            self._allowed, self._ceiling = resource.getrlimit(resource.RLIMIT_DATA)

    @contextmanager
    def limits(self, seconds: int, memory: int) -> Iterator[None]:
        """Ends the process if the body takes longer. An allocation past `memory` bytes fails, except on macOS."""
        if sys.platform == "win32":
            import faulthandler

            if self._job:
                _limit_job(self._job, _LIMIT_MEMORY, memory)
            faulthandler.dump_traceback_later(seconds, exit=True)  # Its thread needs no GIL.
            yield
            faulthandler.cancel_dump_traceback_later()
        else:
            import signal

            if sys.platform == "linux":  # Other systems refuse this limit, or do not count all memory in it.
                most = memory if self._allowed == resource.RLIM_INFINITY else min(memory, self._allowed)
                resource.setrlimit(resource.RLIMIT_DATA, (most, self._ceiling))
            signal.alarm(seconds)
            yield
            signal.alarm(0)


# Terminals and shells


def prepare_output() -> None:
    """Makes standard output take any text. Windows would write a pipe or a file in a code page of one alphabet."""
    import io

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for stream in sys.stdout, sys.stderr:
        if WINDOWS and isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")


def is_broken_pipe(error: OSError) -> bool:
    """Windows reports a write to a closed pipe as an invalid argument."""
    return isinstance(error, BrokenPipeError) or (WINDOWS and error.errno == errno.EINVAL and not error.filename)


def expand_wildcards(paths: Iterable[str]) -> list[str]:
    """The shells of Windows leave `*.jsonl` to the program. A pattern that matches nothing stays as it is."""
    if not WINDOWS:
        return list(paths)
    from glob import glob

    return [found for path in paths for found in sorted(glob(path.replace("[", "[[]"))) or [path]]


def shell_command(words: Iterable[str]) -> str:
    """Joins words, quoted for this system's shells. Those of Windows have only double quotes in common."""
    if not WINDOWS:
        import shlex

        return shlex.join(words)
    import re

    def quoted(word: str) -> str:
        # Backslashes are doubled before a quote, be it the word's own or the one that closes it.
        return '"{}"'.format(re.sub(r'(\\*)("|\Z)', r"\1\1\2", word).replace('"', r"\""))

    return " ".join(word if re.fullmatch(r"[\w+=:,./-]+", word) else quoted(word) for word in words)
