"""Whether a path is named by globs, or by a folder's ignore files."""

import fnmatch
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILE = ".gitignore"
# pathspec lets a pattern for a folder match all that is below it, so `!docs` would bring back docs/a.log. Git does not.
# Patterns and paths therefore end with a mark that no name has. A folder's mark is followed by a second one.
_END, _FOLDER = "\0", "\1"


def matches(inside: str, globs: Sequence[str]) -> bool:
    """A glob with no slash in it is for a name at any depth, and any other for the path inside the folder."""
    inside = inside.lower()
    return any(
        _compiled(glob).fullmatch(inside if "/" in glob.rstrip("/") else os.path.basename(inside)) for glob in globs
    )


@lru_cache(1024)
def _compiled(glob: str) -> re.Pattern[str]:
    """Each `**/` stands for any number of folders, or for none."""
    pieces = re.split(r"(?:\*\*/)+", glob.lower().rstrip("/").removeprefix("./").removeprefix("/"))
    return re.compile("(?s:.*/)?".join(fnmatch.translate(piece)[:-2] for piece in pieces))  # [:-2] drops an anchor.


class IgnoreFiles:
    """The ignore files at and below a folder. Each is read once."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._specs: dict[str, GitIgnoreSpec | None] = {}

    def ignores(self, inside: str, is_folder: bool) -> bool:
        """As in Git, the nearest file that has a pattern for the path decides."""
        above = inside
        while above:
            above = os.path.dirname(above)
            if above not in self._specs:
                self._specs[above] = _read_spec(os.path.join(self._root, above, IGNORE_FILE))
            if (spec := self._specs[above]) is not None:
                verdict = spec.check_file(inside[len(above) :].lstrip("/") + _END + _FOLDER * is_folder).include
                if verdict is not None:
                    return verdict
        return False


def _marked(line: str) -> str:
    """Rewrites a line of an ignore file, less its trailing spaces, so that it ends with the marks that paths get."""
    pattern = re.sub(r"(?<![\\ ]) *$", "", line.rstrip("\n"))
    stem = re.sub(r"/\*\*$", "/**/*", pattern.removesuffix("/"))
    return stem + _END + (_FOLDER if pattern.endswith("/") else "*")


def _read_spec(path: str) -> "GitIgnoreSpec | None":
    """Git follows no link to an ignore file, and passes over a pattern that is malformed."""
    if os.path.islink(path) or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []  # Their class differs between versions of pathspec.
    with suppress(FileNotFoundError), open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        for line in file:
            with suppress(ValueError, re.error):
                patterns += GitIgnoreSpec.from_lines([_marked(line)]).patterns
    return GitIgnoreSpec(patterns)
