"""What an index remembers of the files that it was given: how far a run got, and which ones it numbered."""

import os
import re
from typing import TYPE_CHECKING

from ..index import Index
from ..textfiles.streams import BadInput, is_file
from .options import Options
from .reading import Reading

if TYPE_CHECKING:
    from ..indexing.writer import Writer

_RESUME, _NUMBERED = "diskbm25.resume:", "diskbm25.numbered:"


class Bookmark:
    """One run's place in its files. Pipes and tables cannot be recognised again, so a run that has one keeps none."""

    def __init__(self, index: Index, reading: Reading) -> None:
        self._index, self._reading, self._options = index, reading, reading.options
        sources = [input.source for input in reading.inputs]
        self._paths = list(map(os.path.realpath, sources)) if all(map(is_file, sources)) else []
        self._stamps = [[status.st_size, status.st_mtime_ns] for status in map(os.stat, self._paths)]
        self._key = "\0".join(self._paths)
        self._numbered = _NUMBERED + self._options.number_prefix if self._options.number and sources else None
        # The index fixes the fields and filters. Defaults are left out, so that a later release may have more options.
        given = self._options._replace(fields=(), filters={})._asdict()
        self._flags = {name: value for name, value in given.items() if value not in (getattr(Options(), name), [])}

    def require_free_numbers(self) -> None:
        if not self._numbered or self._numbers_given():
            return
        like_ours = re.compile(f"{re.escape(self._options.number_prefix)}[1-9][0-9]*")
        if taken := next(filter(like_ours.fullmatch, self._index.ids()), None):
            raise BadInput(
                f"the index has a document {taken!r} from other input, which --number could replace; "
                "keep them apart with --number-prefix, such as b-"
            )

    def position(self) -> int:
        """How many records an interrupted run committed."""
        mark = self._index.record(_RESUME + self._key)
        if mark is None:
            return 0
        files = zip(self._paths, self._stamps, mark["stamps"], strict=True)
        changed = [path for path, now, then in files if now != then]
        if changed or mark["flags"] != self._flags:
            cause = f"{changed[0]} has changed since" if changed else "it was given other flags"
            raise BadInput(
                f"cannot resume the run that stopped after {mark['records']:,} records, because {cause}; "
                "give --restart to read from the start, over what that run added"
            )
        return int(mark["records"])

    def save(self, writer: "Writer", position: int | None) -> None:
        """Records how many records have been read. A `position` of None says that the run is complete."""
        if self._numbered:
            given, count = self._numbers_given(), self._reading.numbered
            # A bad record is not one that has gone, and an empty file is likelier an accident.
            kept = min(given, count + self._reading.rejected) if position is None and count else given
            if kept < given:
                writer.delete(f"{self._options.number_prefix}{number + 1}" for number in range(kept, given))
            writer.set_record(self._numbered, {"files": self._key, "count": max(kept, count)})
        if position is not None and self._paths:
            mark = {"stamps": self._stamps, "flags": self._flags, "records": position}
            writer.set_record(_RESUME + self._key, mark)
        elif self._index.record(_RESUME + self._key) is not None:
            writer.set_record(_RESUME + self._key, None)

    def _numbers_given(self) -> int:
        """How many numbers earlier commits gave to the records of these same files."""
        last = self._index.record(self._numbered) if self._numbered and self._paths else None
        return int(last["count"]) if last and last["files"] == self._key else 0
