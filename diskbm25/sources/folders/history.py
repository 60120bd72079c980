"""Recognises a folder that an index has read before, though it may have been moved or renamed."""

import os
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from ...reader import Reader
from ...textfiles.streams import BadInput
from ..options import Options
from .ledger import FOLDER, states_under
from .tree import Folder

_REMEMBERED = "include", "exclude", "passages", "encoding", "gitignore"


class FolderRecord(NamedTuple):
    """A folder's record. Each root has its own, so that a merge of indexes whose folders clash keeps the evidence."""

    name: str
    root: str
    options: dict[str, Any]

    @property
    def key(self) -> str:
        return f"{FOLDER}{self.name}\0{self.root}"


def earlier_records(reader: Reader, folder: Folder, others: Collection[str], may_replace: bool) -> list[FolderRecord]:
    """Gives the folder's records, with any for its present place first. `others` are the names of the run's folders.

    It raises `BadInput` if the folder's name is another's, since a sync would remove that one's documents. With
    `may_replace`, the folder may take the place of one that has gone.
    """
    namesakes = sorted(_recorded(reader, f"{folder.name}\0"), key=lambda earlier: earlier.root != folder.root)
    for earlier in namesakes:
        if earlier.root == folder.root or _is_same(earlier.root, folder.root):
            continue
        clash = f"the index has another {folder.name!r}, {earlier.root}, whose ids would clash; "
        clash += "give this one through a link with another name"
        if os.path.exists(earlier.root):
            raise BadInput(clash)
        if not may_replace and os.path.isdir(folder.root) and _has_its_files(reader, folder, earlier) is False:
            raise BadInput(f"{clash}, or run `diskbm25 index` with --restart to put it in that one's place")
    if any(earlier.root == folder.root for earlier in namesakes) or not os.path.isdir(folder.root):
        return namesakes
    named_otherwise = (earlier for earlier in _recorded(reader, "") if earlier.name not in others)
    return namesakes + [earlier for earlier in named_otherwise if _was_renamed(reader, folder, earlier)]


def remembered(records: list[FolderRecord], given: Options) -> dict[str, Any]:
    """Gives the options that a folder keeps from run to run."""
    new = {name: value for name in _REMEMBERED if (value := getattr(given, name)) is not None}
    return {**(records[0].options if records else {}), **new}


def _recorded(reader: Reader, prefix: str) -> list[FolderRecord]:
    found = ((key.removeprefix(FOLDER).partition("\0"), options) for key, options in reader.records(FOLDER + prefix))
    return [FolderRecord(name, root, options) for (name, _, root), options in found]


def _was_renamed(reader: Reader, folder: Folder, earlier: FolderRecord) -> bool:
    """Whether the folder is one that the index knows by another name."""
    if os.path.exists(earlier.root):
        return _is_same(earlier.root, folder.root)
    return bool(_has_its_files(reader, folder, earlier))


def _is_same(path: str, other: str) -> bool:
    """A file system that ignores letter case has many spellings for one folder."""
    return os.path.exists(path) and os.path.exists(other) and os.path.samefile(path, other)


def _has_its_files(reader: Reader, folder: Folder, earlier: FolderRecord) -> bool | None:
    """Whether half of the earlier folder's files are in this one, or None if it had none.

    Sizes must agree, and under a new name so must times. Inodes would not tell, since they are used again.
    """
    stamps = {name: state["stamp"] for name, state in states_under(reader, earlier.name).items() if state["stamp"]}
    alike = 0
    for name, (size, modified, *_) in stamps.items():
        with suppress(OSError):
            status = os.lstat(folder.root + name[len(earlier.name) :])
            alike += status.st_size == size and (earlier.name == folder.name or status.st_mtime_ns == modified)
    return 2 * alike >= len(stamps) if stamps else None
