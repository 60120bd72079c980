"""Which files of a folder are documents."""

import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase

from ...storage.files import DATA, UNFINISHED
from ...textfiles.streams import BadInput
from ..options import Options

Unreadable = Callable[[str, OSError], None]  # It is told the name of what could not be listed.

_HIDDEN_OR_BACKUP = re.compile(r"\..*|.*~|#.*#", re.DOTALL)


def is_index(folder: str) -> bool:
    """Whether the folder is an index. Its files must not be opened, since closing one drops this process's locks."""
    return any(os.path.lexists(os.path.join(folder, name)) for name in (DATA, UNFINISHED))


class Folder:
    """A tree of text files, or one such file. A file's name starts with the folder's own, wherever that is."""

    def __init__(self, path: str) -> None:
        self.given, self.root = os.path.abspath(path), os.path.realpath(path)
        self.name = os.path.basename(self.given) if os.path.isdir(path) else os.path.normpath(path)
        # This error is raised if the folder may hold records and not text, unless the index has read it before.
        self.doubt: BadInput | None = None

    def path_of(self, name: str) -> str:
        return self.root + name[len(self.name) :]

    def name_of(self, path: str) -> str | None:
        """Gives the name that a path has in the index, or None if the path is outside the folder."""
        path = os.path.abspath(path)
        for root in self.root, self.given:
            if path == root or path.startswith(root + "/"):
                return self.name + path[len(root) :]
        return None

    def walk(self, top: str, options: Options, unreadable: Unreadable) -> Iterator[tuple[str, os.stat_result]]:
        """Yields the wanted files at or under the name `top`, in order. Links are not followed."""
        if not os.path.exists(self.root):
            raise BadInput(f"cannot read {self.given}: No such file or directory")
        parents = [top[:end] for end in range(len(self.name), len(top)) if top[end] == "/"]
        if not all(self.enters(name, options) for name in parents):
            return
        pending = [top]
        while pending:
            name = pending.pop()
            if self._is_left_out(name, options):
                continue
            try:
                status = os.lstat(self.path_of(name))
                if stat.S_ISDIR(status.st_mode) and not is_index(self.path_of(name)):
                    pending += [f"{name}/{entry}" for entry in sorted(os.listdir(self.path_of(name)), reverse=True)]
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                unreadable(name, error)
                continue
            if stat.S_ISREG(status.st_mode) and self._is_included(name, options):
                yield name, status

    def enters(self, name: str, options: Options) -> bool:
        """Whether the walk descends into this sub-folder."""
        path = self.path_of(name)
        return not (self._is_left_out(name, options) or os.path.islink(path) or is_index(path))

    def wants(self, name: str, options: Options) -> bool:
        """Whether this file is read, given that the walk enters its folder."""
        return not self._is_left_out(name, options) and self._is_included(name, options)

    def _is_left_out(self, name: str, options: Options) -> bool:
        inside = name[len(self.name) + 1 :]
        unwanted = _HIDDEN_OR_BACKUP.fullmatch(os.path.basename(inside))
        return bool(inside) and bool(unwanted or _matches(inside, options.exclude or ()))

    def _is_included(self, name: str, options: Options) -> bool:
        if not options.include or name == self.name:
            return True
        parts = name[len(self.name) + 1 :].split("/")
        return any(_matches("/".join(parts[:end]), options.include) for end in range(len(parts), 0, -1))


def _matches(inside: str, globs: Sequence[str]) -> bool:
    """A glob with no slash in it is for a name at any depth, and any other for the path inside the folder."""
    inside = inside.lower()
    for glob in globs:
        glob = glob.lower().rstrip("/")
        subject = inside if "/" in glob else os.path.basename(inside)
        glob = glob.removeprefix("./").removeprefix("/")
        if fnmatchcase(subject, glob) or fnmatchcase(subject, glob.replace("**/", "")):
            return True
    return False
