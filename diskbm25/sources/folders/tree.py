"""Which files of a folder are documents."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...storage.files import DATA, UNFINISHED
from ...system import is_link, lstat, with_slashes
from ...textfiles.streams import BadInput
from ..options import Options
from .patterns import IGNORE_FILE, IgnoreFiles, matches

Unreadable = Callable[[str, OSError], object]  # It is told the name of what could not be listed.

_HIDDEN_OR_BACKUP = re.compile(r"\..*|.*~|#.*#", re.DOTALL)


class Entry(NamedTuple):
    """A file, or a link that is reported and not followed."""

    name: str
    status: os.stat_result


def is_index(folder: str) -> bool:
    """Whether the folder is an index. Its files must not be opened, since closing one drops this process's locks."""
    return any(os.path.lexists(os.path.join(folder, name)) for name in (DATA, UNFINISHED))


def _leads_elsewhere(path: str) -> bool:
    try:
        return is_link(os.lstat(path))
    except OSError:
        return False


class Folder:
    """A tree of text files, or one such file. A file's name starts with the folder's own, wherever that is."""

    def __init__(self, path: str) -> None:
        self.given, self.root = os.path.abspath(path), os.path.realpath(path)
        self.name = os.path.basename(self.given) if os.path.isdir(path) else with_slashes(os.path.normpath(path))
        # This error is raised if the folder may hold records and not text, unless the index has read it before.
        self.doubt: BadInput | None = None
        self.ignore_file: str | None = None  # This is the name of the first .gitignore that a walk has seen.
        self._ignore_files = IgnoreFiles(self.root)

    def path_of(self, name: str) -> str:
        return self.root + name[len(self.name) :].replace("/", os.sep)

    def name_of(self, path: str) -> str | None:
        """Gives the name that a path has in the index, or None if the path is outside the folder."""
        path = os.path.abspath(path)
        for root in self.root, self.given:
            if os.path.normcase(path + os.sep).startswith(os.path.normcase(root + os.sep)):
                return self.name + with_slashes(path[len(root) :])
        return None

    def walk(self, top: str, options: Options, unreadable: Unreadable) -> Iterator[Entry]:
        """Yields the wanted files and links at or under the name `top`, in order."""
        self._begin()
        parents = [top[:end] for end in range(len(self.name), len(top)) if top[end] == "/"]
        if not all(self.enters(name, options) for name in parents):
            return
        pending = [top]
        while pending:
            name = pending.pop()
            if self._is_left_out(name, options):
                continue
            path = self.path_of(name)
            try:
                status = lstat(path)
                if stat.S_ISDIR(status.st_mode) and self.enters(name, options):
                    children = sorted(os.listdir(path), reverse=True)
                    pending += [f"{name}/{child}" for child in children]
                    if self.ignore_file is None and IGNORE_FILE in children:
                        self.ignore_file = f"{name}/{IGNORE_FILE}"
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                unreadable(name, error)
                continue
            linked = is_link(status)
            # A linked folder may hold files that the globs include, whatever its own name is.
            is_wanted = self._is_included(name, options) or (linked and os.path.isdir(path))
            if (linked or stat.S_ISREG(status.st_mode)) and is_wanted and not self._is_ignored(name, options, False):
                yield Entry(name, status)

    def entered(self, options: Options) -> Iterator[str]:
        """Yields the paths of the folders that a walk can list."""
        self._begin()
        for parent, children, _ in os.walk(self.root):
            above = self.name + with_slashes(parent[len(self.root) :])
            children[:] = [child for child in sorted(children) if self.enters(f"{above}/{child}", options)]
            yield parent

    def enters(self, name: str, options: Options) -> bool:
        """Whether the walk descends into this sub-folder."""
        path = self.path_of(name)
        is_unwanted = self._is_left_out(name, options) or self._is_ignored(name, options, True)
        return not (is_unwanted or _leads_elsewhere(path) or is_index(path))

    def wants(self, name: str, options: Options) -> bool:
        """Whether this file is read, given that the walk enters its folder."""
        is_unwanted = self._is_left_out(name, options) or self._is_ignored(name, options, False)
        return not is_unwanted and self._is_included(name, options)

    def _begin(self) -> None:
        if not os.path.exists(self.root):
            raise BadInput(f"cannot read {self.given}: No such file or directory")
        self._ignore_files = IgnoreFiles(self.root)

    def _is_left_out(self, name: str, options: Options) -> bool:
        inside = name[len(self.name) + 1 :]
        unwanted = _HIDDEN_OR_BACKUP.fullmatch(os.path.basename(inside))
        return bool(inside) and bool(unwanted or matches(inside, options.exclude or ()))

    def _is_ignored(self, name: str, options: Options, is_folder: bool) -> bool:
        return bool(options.gitignore) and self._ignore_files.ignores(name[len(self.name) + 1 :], is_folder)

    def _is_included(self, name: str, options: Options) -> bool:
        if not options.include or name == self.name:
            return True
        parts = name[len(self.name) + 1 :].split("/")
        return any(matches("/".join(parts[:end]), options.include) for end in range(len(parts), 0, -1))
