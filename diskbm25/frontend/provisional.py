"""A new index that is removed again if its first use fails."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .. import Busy, Error, Index


@contextmanager
def provisional_index(path: str | os.PathLike[str], **settings: Any) -> Iterator[Index]:
    """Create an index, or raise `IndexExists`. If the body raises, it is closed, and removed unless it is in use."""
    folder = Path(os.path.realpath(path))
    new_folders = [level for level in (folder, *folder.parents) if not os.path.exists(level)]
    index = Index.create(path, **settings)
    own_files = list(folder.iterdir())
    try:
        yield index
    except BaseException:
        with index, suppress(OSError):
            if _is_unused(index):
                index.close()  # Windows cannot remove an open file.
                for file in own_files:
                    file.unlink()
                for level in new_folders:
                    level.rmdir()
        raise


def _is_unused(index: Index) -> bool:
    """Another process may have found the new index meanwhile, and then it must stay."""
    if index.commit > 0:
        return False
    try:
        index.compact(timeout=0)  # This is refused while the index is open anywhere else.
    except Busy:
        return False
    except Error:  # A full disk, say, is no reason to keep it.
        pass
    return index.commit == 0
