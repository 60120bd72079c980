"""The index that is at a path now, for a program that outlives a rebuild."""

import os
from contextlib import suppress

from .. import Error, Index
from ..storage.files import DATA, identity


class Followed:
    """A handle follows `reindex` by itself. This also follows an index that is deleted and made again."""

    def __init__(self, index: Index, readonly: bool = False) -> None:
        self._path, self._readonly = index.path, readonly
        self._latest = self._identity(), index

    def current(self) -> Index:
        """Gives the index to use for one request. The old one answers until another is in its place.

        A replaced handle is dropped and not closed, so that the requests that are using it can finish.
        """
        with suppress(Error, OSError):
            if (found := self._identity()) not in (None, self._latest[0]):
                self._latest = found, Index.open(self._path, self._readonly)
        return self._latest[1]

    def _identity(self) -> tuple[int, int] | None:
        return identity(os.path.join(self._path, DATA))
