"""Two ways to keep a process from caching the whole of its index. Neither changes a setting of the machine."""

import os
import re
from pathlib import Path

from tools.workspace import files_of


def evict(path: Path) -> None:
    """Drop an index's pages from the cache. Pages that a process has mapped stay."""
    for file in files_of(path):
        with file.open("rb") as handle:
            os.fsync(handle)  # A dirty page cannot be dropped.
            os.posix_fadvise(handle.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def bytes_read(pid: int) -> int:
    """What the kernel has fetched from storage for a process, read-ahead included."""
    return _number("read_bytes", Path(f"/proc/{pid}/io"))


class Cgroup:
    """A new child of this process's own memory cgroup, in version 1. Making one raises OSError if that is refused.

    What a process used before it joined stays charged to the parent, so its libraries and heap cost it no cache.
    """

    def __init__(self, name: str, cache_bytes: int) -> None:
        own = re.search(r"^\d+:memory:/(.*)$", Path("/proc/self/cgroup").read_text(), re.MULTILINE)
        if not own:
            raise FileNotFoundError("this process is in no memory cgroup of version 1")
        self._folder = Path("/sys/fs/cgroup/memory", own[1], f"diskbm25-{os.getpid()}-{name}")
        self._folder.mkdir()
        self._cache_bytes = cache_bytes

    def admit(self, pid: int) -> None:
        self.allow_for_heap()
        (self._folder / "cgroup.procs").write_text(str(pid))

    def allow_for_heap(self) -> None:
        """Set the limit to the cache's size plus whatever heap the process has gained since it joined."""
        limit = self._cache_bytes + _number("rss", self._folder / "memory.stat")
        (self._folder / "memory.limit_in_bytes").write_text(str(limit))

    def cached_bytes(self) -> int:
        return _number("cache", self._folder / "memory.stat")

    def close(self) -> None:
        """The process must have ended."""
        self._folder.rmdir()


def _number(name: str, path: Path) -> int:
    [digits] = re.findall(rf"^{name}:? (\d+)$", path.read_text(), re.MULTILINE)
    return int(digits)
